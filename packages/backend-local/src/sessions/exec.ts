import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { rm } from "node:fs/promises";
import { PassThrough, type Readable, Writable } from "node:stream";
import type { Session, SessionOptions } from "@podferry/core";
import { sendPlan, withPlanPipes } from "@podferry/launcher";
import { readExecContext } from "../instance/records.ts";
import type { RunningInstance } from "../instance/running-instance.ts";
import type { Launcher } from "../launchers/launcher.ts";
import type { LauncherName } from "../options.ts";
import { descendantsOf, isInContainer, sendSignal } from "../processes/process-tree.ts";
import { onTerminal, terminalRecord, terminalResizer } from "./terminal.ts";

const PIPES = ["pipe", "pipe", "pipe", "pipe"] as const;

/**
 * Node's pipes are sockets, on which /dev/stdin and /dev/stderr cannot be opened, so `cat` puts real ones between.
 * The exit code comes on descriptor 3, as a background process may keep the outputs open.
 */
function relayScript(input: boolean): string {
  return `trap '' HUP INT TERM; exec 4>&2 2>/dev/null
${input ? "cat 3>&- 4>&- 6>&- 7>&- |" : "exec </dev/null;"} {
  { (trap - HUP INT TERM; umask 022; exec "$@" 2>&1 >&5 3>&- 4>&- 5>&-); echo $? >&3; } | cat >&4 3>&- 5>&-
} 5>&1 | cat 3>&- 4>&-`;
}

export function discardingWriter(): Writable {
  return new Writable({ write: (_chunk, _encoding, done) => done() });
}

/** `nsenter` must live to reap its child: an unreaped one would keep the container from ending. */
function killCommand(relay: number): void {
  const all = [...descendantsOf(relay)];
  const inside = all.filter(isInContainer);
  for (const pid of inside.length > 0 ? inside : [...all, -relay]) sendSignal(pid, "SIGKILL");
}

async function reportedExit(status: Readable, wasKilled: () => boolean): Promise<number> {
  const said = await new Promise<string>((resolve) => {
    status.on("data", (data) => resolve(String(data)));
    status.on("error", () => {}).on("close", () => resolve(""));
  });
  if (/^\d+\n/.test(said)) return Number.parseInt(said, 10);
  if (wasKilled()) return 137;
  throw new Error("the exec's exit code was lost");
}

export async function execIn(
  instance: RunningInstance | undefined,
  launcherNamed: (name: LauncherName) => Promise<Launcher>,
  command: readonly string[],
  { stdin, tty }: SessionOptions,
): Promise<Session> {
  const pid = await instance?.launchedProcess();
  const execContext = instance && (instance.execContext ?? readExecContext(instance.dir));
  if (!instance || pid === undefined || !execContext) throw new Error("container is not running");
  const launcher = await launcherNamed(instance.claim.launcher);
  const env = tty ? [...new Map([["TERM", "xterm"], ...execContext.env])] : execContext.env;
  const entry = await launcher.enter({ pid, dir: instance.dir, execContext: { ...execContext, env } }, command, tty);
  const record = terminalRecord(instance.dir, randomUUID());
  const host = tty ? onTerminal(entry, record) : entry;
  // A terminal hangs up when its input ends, so it gets one even without stdin.
  const relay = spawn("/bin/sh", ["-c", relayScript(stdin || tty), "podferry-exec", ...host.argv], {
    cwd: "/",
    env: { PATH: "/usr/bin:/bin", ...host.env },
    detached: true,
    stdio: entry.plan ? withPlanPipes(...PIPES) : [...PIPES],
  }) as ChildProcessWithoutNullStreams;
  if (relay.pid === undefined) throw (await once(relay, "error"))[0];
  const relayPid = relay.pid;
  relay.stdin.on("error", () => {});

  let state: "running" | "killed" | "over" = "running";
  const kill = (): void => {
    if (state !== "running") return;
    state = "killed";
    killCommand(relayPid);
  };
  const stopWatching = instance.onEnd(kill);
  const exitCode = reportedExit(relay.stdio[3] as Readable, () => state === "killed").finally(async () => {
    state = "over";
    stopWatching();
    relay.stdin.destroy();
    if (tty) await rm(record, { force: true });
  });
  exitCode.catch(() => {});
  // Node discards what nobody has begun to read when a child exits.
  const [stdout, stderr] = [relay.stdout.pipe(new PassThrough()), relay.stderr.pipe(new PassThrough())];
  const input = stdin ? new PassThrough() : undefined;
  input?.pipe(relay.stdin).once("close", () => input.resume());
  const session: Session = {
    stdin: input ?? discardingWriter(),
    stdout,
    stderr,
    exitCode,
    resize: tty ? terminalResizer(record, () => state !== "running") : () => {},
    close() {
      kill();
      relay.stdout.unpipe().destroy();
      relay.stderr.unpipe().destroy();
      for (const output of [stdout, stderr]) if (!output.writableEnded) output.end();
    },
  };
  const report = entry.plan && (await sendPlan(relay, entry.plan));
  if (!report?.failure) return session;
  session.close();
  throw new Error(report.failure);
}
