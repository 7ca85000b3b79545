import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, chown, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { eventually } from "@podferry/testkit";
import { freePort } from "@podferry/testkit/listening";

export const exec = promisify(execFile);
const UID = 61234;

function untilListening(port) {
  const dial = async () => {
    const socket = connect(port, "127.0.0.1");
    await once(socket, "connect");
    socket.destroy();
  };
  return eventually(dial);
}

export const keygen = (path, ...options) =>
  exec("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", path, ...options]);

/** An sshd of the test's own. Its user, `guest`, exists only in its mount namespace. `$DIR` in `config` is `dir`. */
export async function startSshd({ shell = "/bin/sh", config = [], home = {} } = {}) {
  const dir = await mkdtemp(join(tmpdir(), "podferry-sshd-"));
  const at = (name) => join(dir, name);
  await chmod(dir, 0o755);
  await Promise.all([keygen(at("host")), keygen(at("host_ecdsa"), "-t", "ecdsa"), keygen(at("id")), keygen(at("ca"))]);
  await mkdir(at("home/.config/fish"), { recursive: true });
  for (const [name, text] of Object.entries(home)) await writeFile(at(`home/${name}`), text);
  await chown(at("home"), UID, UID);
  const port = await freePort();
  const hostKey = await readFile(at("host.pub"), "utf8");
  const lines = [
    ...config,
    `ListenAddress 127.0.0.1:${port}`,
    "HostKey $DIR/host",
    "HostKey $DIR/host_ecdsa",
    "AuthorizedKeysFile $DIR/id.pub",
    "AuthenticationMethods publickey",
    "Banner $DIR/banner",
    "PidFile none",
    "StrictModes no",
  ];
  await writeFile(at("sshd_config"), `${lines.join("\n").replaceAll("$DIR", dir)}\n`);
  await writeFile(at("banner"), "Authorised use only\n");
  await writeFile(at("known_hosts"), `[127.0.0.1]:${port} ${hostKey}`);
  await writeFile(at("passwd"), `${await readFile("/etc/passwd")}guest:*:${UID}:${UID}::${at("home")}:${shell}\n`);
  const start = `mkdir -p /run/sshd && mount --bind passwd /etc/passwd &&
    exec /usr/sbin/sshd -D -f "$PWD/sshd_config" -E "$PWD/log"`;
  const sshd = spawn("unshare", ["--mount", "sh", "-c", start], { cwd: dir, stdio: "inherit" });
  await untilListening(port);
  return {
    dir,
    at,
    port,
    hostKey,
    login: { host: "127.0.0.1", port, user: "guest", privateKeyFile: at("id"), knownHostsFile: at("known_hosts") },
    command: (...options) => [
      ...["ssh", "-F", "none", ...options, "-p", String(port), "-i", "id", "-o", "IdentitiesOnly=yes"],
      ...["-o", "UserKnownHostsFile=known_hosts", "guest@127.0.0.1"],
    ],
    logins: async () => (await readFile(at("log"), "utf8")).match(/Accepted publickey/g)?.length ?? 0,
    async stop() {
      sshd.kill();
      await rm(dir, { recursive: true, force: true });
    },
  };
}
