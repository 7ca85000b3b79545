import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { finished } from "node:stream/promises";
import { eventually } from "@podferry/testkit";
import { expect, test } from "vitest";
import { gather, IDLE, processesWith } from "./rig.ts";

const ODD_ENV = {
  "a.b-c": "dots",
  "1 st": "digit",
  "-u": "dash",
  EMPTY: "",
  UID: "seven",
  HOME: "/else where",
  LD_LIBRARY_PATH: "/nowhere",
  TEXT: `$(id) \`id\` \${HOME} "q" 's' \\ \\c # %j, é漢\n second line\n`,
};

/** What holds under every launcher. */
export function processCases(open) {
  test("keeps the exit code and both outputs, also through /dev/stderr", async (context) => {
    const rig = await open(context);
    const result = await rig.run("echo one; echo two >/dev/stderr; echo three >/dev/stdout; printf four; exit 7");
    expect(result).toMatchObject({ outcome: "exited", exitCode: 7, log: "one\ntwo\nthree\nfour" });
    expect(await rig.log(result.ref, { tailLines: 2 })).toBe("three\nfour");
  });

  test("passes variables and arguments byte for byte, and none of its own", async (context) => {
    const rig = await open(context);
    const { log } = await rig.run(["env"], { env: ODD_ENV });
    for (const [name, value] of Object.entries(ODD_ENV)) expect(`\n${log}`).toContain(`\n${name}=${value}\n`);
    expect(log).toContain("HOSTNAME=the-pod\n");
    expect(log).not.toMatch(/VITEST|PODFERRY|APPTAINER/);
    const args = ["", "a=b", "--", ODD_ENV.TEXT];
    expect((await rig.run(["printf", "[%s]"], { args })).log).toBe(args.map((arg) => `[${arg}]`).join(""));
  });

  test("a locale that the host lacks reaches no shell of ours, where bash would complain of it", async (context) => {
    const rig = await open(context);
    const ref = await rig.start(["sleep", "1000"], { env: { LC_ALL: "xx_XX" } });
    const { pid } = JSON.parse(readFileSync(join(rig.sandbox.dir, "c0.0", "claim"), "utf8"));
    expect(readFileSync(`/proc/${pid}/environ`, "utf8")).not.toMatch(/(^|\0)(LC_|LANG)/);
    expect([await rig.exec(ref, ["true"]), await rig.log(ref)]).toEqual([{ stdout: "", stderr: "", exitCode: 0 }, ""]);
  });

  test("a command that cannot be executed is a StartError, and one that exits 127 is not", async (context) => {
    const rig = await open(context);
    for (const spec of [rig.spec(["no-such-command"]), rig.spec(["/etc/passwd"]), rig.spec(["true", "a\0b"])]) {
      const result = await rig.runtime.start(spec);
      expect(result).toMatchObject({ outcome: "failed", message: expect.stringContaining("unable to start") });
      expect(await rig.runtime.recover(spec.ref)).toEqual(result);
      expect(await rig.wait(spec.ref)).toMatchObject({ exitCode: 128, reason: "StartError" });
      expect(await rig.log(spec.ref)).toBe("");
    }
    const own = await rig.run(["env", "no-such-command"]);
    expect([own.exitCode, own.reason]).toEqual([127, undefined]);
  });

  test("stops by signal, kills what ignores it, and leaves nothing", async (context) => {
    const rig = await open(context);
    const [polite, deaf] = await Promise.all([rig.startIdle("trap 'exit 3' TERM"), rig.startIdle("trap '' TERM")]);
    await Promise.all([rig.runtime.signal(polite, "stop"), rig.runtime.signal(deaf, "stop")]);
    expect(await rig.wait(polite)).toMatchObject({ exitCode: 3 });
    await rig.runtime.signal(deaf, "kill");
    expect(await rig.wait(deaf)).toMatchObject({ exitCode: 137 });
    expect(await rig.log(deaf)).toBe("up\n");
    await rig.untilNothingRuns();
  });

  test("a background process neither holds up the exit nor survives it", async (context) => {
    const rig = await open(context);
    expect(await rig.run("trap '' TERM; sleep 1000 & echo done")).toMatchObject({ exitCode: 0, log: "done\n" });
    await rig.untilNothingRuns();
  });

  test("another process adopts a container, and starts nothing twice", async (context) => {
    const rig = await open(context);
    const spec = rig.spec(`trap 'exit 9' TERM; echo up; ${IDLE}`);
    expect(await rig.runtime.recover(spec.ref)).toBeUndefined();
    const [first, second] = await Promise.all([rig.runtime.start(spec), rig.runtime.start(spec)]);
    await rig.untilLogged(spec.ref, "up");
    await rig.reopen();
    expect([second, await rig.runtime.recover(spec.ref), await rig.runtime.start(spec)]).toEqual([first, first, first]);
    expect(await rig.exec(spec.ref, "echo $HOSTNAME")).toMatchObject({ stdout: "the-pod\n" });
    const followed = rig.log(spec.ref, { follow: true });
    await rig.runtime.signal(spec.ref, "stop");
    const exit = await rig.wait(spec.ref);
    await rig.reopen();
    expect([exit.exitCode, await rig.wait(spec.ref), await followed]).toEqual([9, exit, "up\n"]);
  });

  test("a container whose shim is killed is lost, and gone", async (context) => {
    const rig = await open(context);
    const ref = await rig.startIdle();
    process.kill(-JSON.parse(readFileSync(join(rig.sandbox.dir, "c0.0", "claim"), "utf8")).pid, "SIGKILL");
    expect(await rig.wait(ref)).toEqual({ outcome: "lost" });
    await rig.untilNothingRuns();
  });

  test("exec has the container's variables and directory, real pipes, and no secret on a command line", async (context) => {
    const rig = await open(context);
    const secret = randomUUID();
    const ref = await rig.startIdle(":", { env: { ...ODD_ENV, SECRET: secret }, container: { workingDir: "/var" } });
    expect(await rig.exec(ref, "pwd; cat /dev/stdin; echo err >/dev/stderr; exit 5", "in")).toEqual({
      stdout: "/var\nin",
      stderr: "err\n",
      exitCode: 5,
    });
    const { stdout } = await rig.exec(ref, ["env"]);
    for (const [name, value] of Object.entries(ODD_ENV)) expect(`\n${stdout}`).toContain(`\n${name}=${value}\n`);
    const big = "x".repeat(3_000_000);
    expect((await rig.exec(ref, ["cat"], big)).stdout === big).toBe(true);
    await expect(rig.exec(ref, ["no-such-command"])).rejects.toThrow("executable file not found in $PATH");

    const session = await rig.runtime.exec(ref, ["sh", "-c", "echo in; sleep 1000"], { stdin: false, tty: false });
    const output = gather(session.stdout);
    await eventually(() => expect(output()).toBe("in\n"));
    expect(processesWith(secret, ["environ"])).not.toEqual([]);
    expect(processesWith(secret, ["cmdline"])).toEqual([]);
    session.close();
    expect(await session.exitCode).toBe(137);
    expect((await rig.runtime.usage(ref)).memoryBytes).toBeGreaterThan(100_000);
    await rig.runtime.signal(ref, "kill");
    await rig.wait(ref);
    await expect(rig.exec(ref, "true")).rejects.toThrow("not running");
    await rig.untilNothingRuns();
  });

  test("exec on a terminal can be resized", async (context) => {
    const rig = await open(context);
    const script =
      'test -t 0 || exit; until [ "$(stty size)" = "33 111" ]; do sleep 0.1; done; echo say; read w; exit $w';
    const session = await rig.runtime.exec(await rig.startIdle(), ["sh", "-c", script], { stdin: true, tty: true });
    const output = gather(session.stdout);
    session.resize({ columns: 111, rows: 33 });
    await eventually(() => expect(output()).toContain("say\r\n"));
    session.stdin.write("4\n");
    expect(await session.exitCode).toBe(4);
  });

  test("Ctrl-C reaches the command on a terminal, and ends nothing else", async (context) => {
    const rig = await open(context);
    const script = `trap 'sleep 0.3; exit 9' INT; echo ready; ${IDLE}`;
    const options = { stdin: true, tty: true };
    const exec = await rig.runtime.exec(await rig.startIdle(), ["sh", "-c", script], options);
    const output = gather(exec.stdout);
    const ref = await rig.start(script, { container: options });
    const attached = await rig.runtime.attach(ref, options);
    await Promise.all([rig.untilLogged(ref, "ready"), eventually(() => expect(output()).toContain("ready"))]);
    for (const session of [exec, attached]) session.stdin.write("\x03");
    expect([await exec.exitCode, await attached.exitCode]).toEqual([9, 9]);
  });

  test("attach feeds stdin, which closes after the first session only with stdinOnce", async (context) => {
    const rig = await open(context);
    const kept = await rig.start(["cat"], { container: { stdin: true } });
    for (const line of ["one\n", "two\n"]) {
      const session = await rig.runtime.attach(kept, { stdin: true, tty: false });
      const output = gather(session.stdout);
      session.stdin.write(line);
      await eventually(() => expect(output()).toBe(line));
      session.stdin.end();
      await finished(session.stdout);
      session.close();
    }
    const once = await rig.start("cat; exit 6", { container: { stdin: true, stdinOnce: true } });
    const session = await rig.runtime.attach(once, { stdin: true, tty: false });
    session.stdin.end("only\n");
    expect([await text(session.stdout), await session.exitCode]).toEqual(["only\n", 6]);
  });

  test("attach keeps stdout and stderr apart, and the log has both", async (context) => {
    const rig = await open(context);
    const ref = await rig.start("read w; echo out $w; echo err $w >&2; exit 4", { container: { stdin: true } });
    const { stdin, stdout, stderr, exitCode } = await rig.runtime.attach(ref, { stdin: true, tty: false });
    stdin.write("it\n");
    expect(await Promise.all([text(stdout), text(stderr), exitCode])).toEqual(["out it\n", "err it\n", 4]);
    expect((await rig.log(ref)).split("\n").sort()).toEqual(["", "err it", "out it"]);
  });

  test("a container on a terminal takes input, a size and its stop signal", async (context) => {
    const rig = await open(context);
    const script = `trap 'exit 8' TERM; read w; until [ "$(stty size)" = "20 90" ]; do sleep 0.1; done; echo got $w; ${IDLE}`;
    const ref = await rig.start(script, { container: { stdin: true, tty: true } });
    const session = await rig.runtime.attach(ref, { stdin: true, tty: true });
    session.resize({ columns: 90, rows: 20 });
    session.stdin.write("it\n");
    await rig.untilLogged(ref, "got it\r\n");
    await rig.runtime.signal(ref, "stop");
    expect(await session.exitCode).toBe(8);
  });
}
