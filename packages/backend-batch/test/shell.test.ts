import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { appendFile, copyFile, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { labAvailable, startLab } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { FaultyLink } from "@podferry/testkit/faulty-link";
import { inFullMatrix } from "@podferry/testkit/matrix";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { slurmConfigSchema } from "../src/config.ts";
import { openShell } from "../src/ssh/open-shell.ts";
import { upload } from "../src/ssh/upload.ts";
import { exec, keygen, startSshd } from "./support/private-sshd.ts";

const AWKWARD = [
  "",
  "it's",
  '"$(touch pwned)"',
  "`id`",
  "a\nb\n",
  "\\n\\",
  "100%s",
  "!!",
  "héllo ✓",
  "-n",
  "*",
  "\r\t\x01\x7f",
];
const text = async (shell, script) => (await shell.run(script)).stdout.toString();

async function site({ onTestFinished }, options) {
  const sshd = await startSshd(options);
  const shells = [];
  onTestFinished(async () => {
    await Promise.all(shells.map((shell) => shell.close()));
    await sshd.stop();
  });
  const open = (ssh) => {
    const config = slurmConfigSchema.parse({ ssh, workDir: "/unused" });
    shells.push(openShell(config.ssh, { resolvePath: (path) => resolve(sshd.dir, path) }));
    return shells.at(-1);
  };
  const via = (client, { port = sshd.port, ...rest } = {}) => {
    if (client === "none") return open(undefined);
    const command = sshd.command("-p", String(port));
    return open(client === "ssh2" ? { ...sshd.login, port, ...rest } : { command, ...rest });
  };
  const behindLink = async (client, options) => {
    const link = await FaultyLink.to({ host: "127.0.0.1", port: sshd.port });
    onTestFinished(() => link.close());
    await appendFile(sshd.at("known_hosts"), `[127.0.0.1]:${link.port} ${sshd.hostKey}`);
    return { link, shell: via(client, { ...options, port: link.port }) };
  };
  return { ...sshd, open, via, behindLink };
}

describe.runIf(labAvailable("the site shell", "sshd")).concurrent("the site shell", () => {
  beforeAll(async () => void (await startLab("sshd")));

  const noise = "printf 'welcome <b>'; sh -c 'echo quota warning >&2'\n";
  const farewell = `${noise}trap 'echo goodbye' EXIT\n`;
  const home = { ".bashrc": farewell, ".zshenv": farewell, ".tcshrc": noise, ".config/fish/config.fish": noise };

  test.for([
    ...["bash", "tcsh", "zsh", "fish"].flatMap((shell) => [["ssh2", shell], ...inFullMatrix(["openssh", shell])]),
    ["none", "sh"],
  ])("text and bytes arrive unchanged with client %s and a noisy %s", async ([client, name], context) => {
    const shell = (await site(context, { shell: `/usr/bin/${name}`, home })).via(client);
    const bytes = randomBytes(3_000_000);
    const result = await shell.run(`printf '%s\\0' "$@" >&2\ncat\nexit 255`, { args: AWKWARD, stdin: bytes });
    expect(result.stderr.split("\0")).toEqual([...AWKWARD, ""]);
    expect(result.stdout.equals(bytes)).toBe(true);
    expect(result.exitCode).toBe(255);

    const stream = await shell.open("cat; exit 3");
    for (const message of ["ping", "<"]) {
      stream.stdin.write(message);
      expect(String(await once(stream.stdout, "data"))).toBe(message);
    }
    stream.stdin.end();
    expect(await stream.done).toEqual({ exitCode: 3, stderr: "" });
  });

  describe.for(["ssh2", "openssh"])("with %s", (client) => {
    test("neither script nor arguments are on a command line", async (context) => {
      const shell = (await site(context)).via(client);
      const secret = randomBytes(8).toString("hex");
      const { stdout } = await shell.run(`: ${secret}; cat /proc/[0-9]*/cmdline`, { args: [secret] });
      expect(stdout.toString()).toContain("read -r line");
      expect(stdout.toString()).not.toContain(secret);
    });

    test("the server's session limit is learned, on one connection, and streams leave a session free", async (context) => {
      const sshd = await site(context, { config: ["MaxSessions 3"] });
      const shell = sshd.via(client);
      const numbers = Array.from({ length: 24 }, (_, i) => `${i}\n`);
      expect(await Promise.all(numbers.map((n) => text(shell, `sleep 0.1; echo ${n}`)))).toEqual(numbers);
      const streams = await Promise.allSettled([1, 2, 3].map(() => shell.open("cat", { timeoutMs: 3000 })));
      expect(streams.map((stream) => stream.reason?.message).join()).toContain("MaxSessions");
      expect(await text(shell, "echo still")).toBe("still\n");
      expect(await sshd.logins()).toBe(1);
    });

    test("a cut leaves a running script's outcome unknown, and the next call reconnects", async (context) => {
      const sshd = await site(context);
      const { link, shell } = await sshd.behindLink(client);
      const running = shell.run("touch started; sleep 30");
      await eventually(() => stat(sshd.at("home/started")));
      link.cut();
      await expect(running).rejects.toMatchObject({ outcome: "unknown" });
      expect(await text(shell, "echo back")).toBe("back\n");
      expect(await sshd.logins()).toBe(2);
    });

    test("an unreachable site runs nothing, is dialled with back-off, and is named", async (context) => {
      const { link, shell } = await (await site(context)).behindLink(client);
      link.down = true;
      for (let i = 0; i < 100; i++) await expect(shell.run("true")).rejects.toMatchObject({ outcome: "not-run" });
      expect(link.dials).toBeLessThan(8);
      await expect(shell.run("true")).rejects.toThrow("127.0.0.1");
      link.down = false;
      await eventually(() => shell.run("true"));
    });

    test("keep-alives find a connection that has gone silent", async (context) => {
      const { link, shell } = await (await site(context)).behindLink(client, { keepAliveSeconds: 1 });
      const stream = await shell.open("cat");
      link.silence();
      await expect(stream.done).rejects.toMatchObject({ outcome: "unknown" });
      expect(await text(shell, "echo back")).toBe("back\n");
    });

    test("an upload is whole and private, or leaves nothing", async (context) => {
      const sshd = await site(context);
      const { link, shell } = await sshd.behindLink(client);
      await upload(shell, sshd.at("home/up/a b"), "é\n");
      expect(await readFile(sshd.at("home/up/a b"), "utf8")).toBe("é\n");
      expect((await stat(sshd.at("home/up/a b"))).mode & 0o777).toBe(0o600);
      await expect(upload(shell, sshd.at("x"), Buffer.alloc(5e6))).rejects.toThrow(/cannot write .*Permission denied/);
      const big = upload(shell, sshd.at("home/up/big"), { file: process.execPath });
      const files = () => readdir(sshd.at("home/up"));
      await vi.waitFor(async () => expect(await files()).toHaveLength(2), { timeout: 60_000, interval: 2 });
      link.cut();
      await expect(big).rejects.toMatchObject({ outcome: "unknown" });
      await eventually(async () => expect(await files()).toEqual(["a b"]));
    });

    test("an account that may not run commands is told in the server's words", async (context) => {
      const shell = (await site(context, { shell: "/usr/sbin/nologin" })).via(client);
      const message = expect.stringContaining("not available");
      await expect(shell.run("true")).rejects.toMatchObject({ outcome: "not-run", message });
    });

    test("a script that outlasts its time-out has an unknown outcome", async (context) => {
      const sshd = await site(context);
      const [shell, stop] = [sshd.via(client), new AbortController()];
      const running = shell.run("touch started; sleep 30", { signal: stop.signal });
      await eventually(() => stat(sshd.at("home/started")));
      stop.abort();
      await expect(running).rejects.toMatchObject({ outcome: "unknown" });
      await expect(shell.run("sleep 30", { timeoutMs: 200 })).rejects.toThrow("did not answer in 0.2 s");
    });

    test("a script that has run out of time leaves no process, even behind a silent connection", async (context) => {
      const sshd = await site(context);
      const { link, shell } = await sshd.behindLink(client);
      await shell.run("true");
      const hung = shell.run(`sh -c 'trap "" TERM; echo $$ >pid; exec sleep 600'`, { timeoutMs: 4000 });
      const pid = await eventually(async () => /\d+/.exec(await readFile(sshd.at("home/pid"), "utf8"))[0]);
      link.silence();
      await expect(hung).rejects.toThrow("did not answer");
      await eventually(() => expect(stat(`/proc/${pid}/exe`)).rejects.toThrow("ENOENT"));
    });
  });

  test("an unknown or changed host key is refused, and the command in the message trusts it", async (context) => {
    const sshd = await site(context);
    await rm(sshd.at("known_hosts"));
    await expect(sshd.via("openssh").run("true")).rejects.toThrow("To trust the host");
    await expect(sshd.open({ command: sshd.command("-o", "StrictHostKeyChecking=no") }).run("true")).rejects.toThrow(
      "turns off StrictHostKeyChecking",
    );
    for (const [problem, remedy] of [
      ["is not in", /ssh-keyscan.*/],
      ["differs from", /ssh-keygen -R.*/],
    ]) {
      const shell = sshd.via("ssh2");
      const { message } = await shell.run("true").catch((error) => error);
      expect(message).toContain(problem);
      expect(message).toContain((await exec("ssh-keygen", ["-lf", sshd.at("host.pub")])).stdout.split(" ")[1]);
      await exec("sh", ["-c", remedy.exec(message)[0]]);
      await eventually(() => shell.run("true"));
      await writeFile(sshd.at("known_hosts"), `[127.0.0.1]:${sshd.port} ${await readFile(sshd.at("ca.pub"))}`);
    }
  });

  test("a hashed entry for the server's second kind of key is enough", async (context) => {
    const sshd = await site(context);
    await writeFile(sshd.at("known_hosts"), `[127.0.0.1]:${sshd.port} ${await readFile(sshd.at("host_ecdsa.pub"))}`);
    await exec("ssh-keygen", ["-Hf", sshd.at("known_hosts")]);
    expect(await text(sshd.via("ssh2"), "id -un")).toBe("guest\n");
  });

  test("keys are read at each connection, with a passphrase, as an editor saves them", async (context) => {
    const sshd = await site(context);
    await keygen(sshd.at("mine"), "-N", "open sesame", "-a", "1");
    await expect(sshd.via("ssh2", { privateKeyFile: "mine" }).run("true")).rejects.toThrow("passphraseFile");
    await expect(sshd.via("ssh2", { privateKeyFile: "id.pub" }).run("true")).rejects.toThrow("it is a public key");
    await writeFile(sshd.at("phrase"), "\uFEFFopen sesame\r\n");
    const shell = sshd.via("ssh2", { privateKeyFile: "mine", passphraseFile: "phrase" });
    await expect(shell.run("true")).rejects.toThrow("did not accept mine");
    await exec("ssh-keygen", ["-p", "-a", "1", "-N", "open sesame", "-f", sshd.at("id")]);
    await writeFile(sshd.at("mine"), (await readFile(sshd.at("id"), "utf8")).replaceAll("\n", "\r\n"));
    await eventually(() => shell.run("true"));
  });

  test("an agent's key logs in through a jump host, whose key is checked too", async (context) => {
    const [target, jump] = await Promise.all([site(context), site(context)]);
    const agent = spawn("ssh-agent", ["-D", "-a", target.at("agent")]);
    context.onTestFinished(() => void agent.kill());
    await eventually(() => exec("ssh-add", [target.at("id")], { env: { SSH_AUTH_SOCK: target.at("agent") } }));
    const login = { privateKeyFile: undefined, agentSocket: "agent" };
    expect(await text(target.via("ssh2", { ...login, jump: jump.login }), "pwd")).toBe(`${target.at("home")}\n`);
    expect(await jump.logins()).toBe(1);
    const untrusted = { ...jump.login, knownHostsFile: "known_hosts" };
    await expect(target.via("ssh2", { ...login, jump: untrusted }).run("true")).rejects.toThrow(
      `:${jump.port} (SHA256`,
    );
  });

  test("OpenSSH follows its own config, through a jump host", async (context) => {
    const [target, jump] = await Promise.all([site(context), site(context)]);
    const host = (name, { port, at }) =>
      `Host ${name}\nHostName 127.0.0.1\nUser guest\nPort ${port}\nIdentityFile ${at("id")}\nUserKnownHostsFile ${at("known_hosts")}\n`;
    await writeFile(
      target.at("config"),
      `${host("gate", jump)}${host("login", target)}ProxyJump gate\nRequestTTY force\n`,
    );
    const shell = target.open({ command: ["ssh", "-F", "config", "login"] });
    expect([await text(shell, "echo a"), await text(shell, "echo b")]).toEqual(["a\n", "b\n"]);
    expect([await jump.logins(), await target.logins()]).toEqual([1, 1]);
  });

  test("where only certificates are accepted, an expired one is named, and its renewal is picked up", async (context) => {
    const sshd = await site(context, { config: ["AuthorizedKeysFile none", "TrustedUserCAKeys $DIR/ca.pub"] });
    const sign = (validity) =>
      exec("ssh-keygen", ["-s", "ca", "-I", "t", "-n", "guest", "-V", validity, "id.pub"], { cwd: sshd.dir });
    await expect(sshd.via("ssh2").run("true")).rejects.toThrow("use ssh.command for a certificate");
    await sign("20200101Z:20200102Z");
    const shell = sshd.via("openssh");
    await expect(shell.run("true")).rejects.toThrow("certificate id-cert.pub expired at 2020-01-02T00:00:00Z");
    await sign("-1m:+1h");
    await eventually(() => shell.run("true"));
  });

  test("a ControlMaster that a person opened is used without credentials, and left open", async (context) => {
    const sshd = await site(context);
    const [program, ...args] = sshd.command("-S", sshd.at("master"));
    const master = spawn(program, [...args, "-M", "-N"], { cwd: sshd.dir });
    context.onTestFinished(() => void master.kill());
    await eventually(() => stat(sshd.at("master")));
    await copyFile(sshd.at("ca"), sshd.at("id"));
    const shell = sshd.open({ command: [program, ...args] });
    expect(await text(shell, "id -un")).toBe("guest\n");
    await shell.close();
    expect(existsSync(sshd.at("master"))).toBe(true);
    expect(await sshd.logins()).toBe(1);
  });

  test("without ssh, the daemon's own variables stay behind", async (context) => {
    vi.stubEnv("DAEMON_SECRET", "x");
    expect(await text((await site(context)).via("none"), "env")).not.toContain("DAEMON_SECRET");
  });
});
