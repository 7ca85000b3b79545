import { Duplex } from "node:stream";
import type { Session } from "@podferry/core";
import type { Daemon } from "./daemon.ts";
import { execInside, runInside } from "./exec.ts";

// Not every build of BusyBox's nc can say that it has connected, and a trial connection would use up a server that
// accepts only one. So a watcher waits for nc's socket to leave SYN_SENT (state 02).
const RELAY = `
echo "pid $$" >&2
(
  while [ -d /proc/$$ ]; do
    inode=$(readlink /proc/$$/fd/3)
    if awk -v socket="$inode" '"socket:[" $10 "]" == socket && $4 != "02" { found = 1 } END { exit !found }' \\
      /proc/net/tcp*; then echo connected >&3; break; fi
    usleep 10000
  done
) 3>&2 >/dev/null 2>&1 &
exec nc "$0" "$1"`;

const ERROR_CODES = [
  [/refused/i, "ECONNREFUSED"],
  [/timed out/i, "ETIMEDOUT"],
  [/bad address/i, "ENOTFOUND"],
  [/unreachable|no route/i, "EHOSTUNREACH"],
] as const;

function connectionError(host: string, port: number, report: string): Error {
  const reason = report.replace(/^pid \d+\n/, "").trim();
  // Some builds of nc say nothing of a refusal.
  const code = reason === "" ? "ECONNREFUSED" : ERROR_CODES.find(([pattern]) => pattern.test(reason))?.[1];
  if (code === undefined) return new Error(`the sandbox could not relay to ${host}:${port}: ${reason}`);
  return Object.assign(new Error(`connect ${code} ${host}:${port}`), { code });
}

function asSocket(session: Session): Duplex {
  const socket = new Duplex({
    read: () => session.stdout.resume(),
    write: (chunk: Buffer, _encoding, done) => session.stdin.write(chunk, done),
    final: (done) => session.stdin.end(done),
    destroy(error, done) {
      session.close();
      done(error);
    },
  });
  session.stdout.on("data", (chunk: Buffer) => socket.push(chunk) || session.stdout.pause());
  session.stdout.on("end", () => socket.push(null));
  return socket;
}

/** A TCP connection made from inside the sandbox, carried over an exec. */
export async function relayThrough(daemon: Daemon, sandboxId: string, host: string, port: number): Promise<Duplex> {
  if (host.startsWith("-")) throw connectionError(host, port, "bad address");
  let report = "";
  const session = await execInside(daemon, sandboxId, ["sh", "-c", RELAY, host, String(port)], {
    stdin: true,
    tty: false,
    async kill() {
      const pid = /^pid (\d+)/.exec(report)?.[1];
      if (pid) await runInside(daemon, sandboxId, ["kill", "-9", pid]);
    },
  });
  const socket = asSocket(session);
  await new Promise<void>((resolve, reject) => {
    session.stdout.once("data", () => resolve());
    session.stderr.on("data", (chunk: Buffer) => {
      report += chunk.toString();
      if (report.includes("\nconnected\n")) resolve();
    });
    session.exitCode.then((code) => (code === 0 ? resolve() : reject(connectionError(host, port, report))), reject);
  });
  return socket;
}
