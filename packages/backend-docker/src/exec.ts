import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { Session, SessionOptions } from "@podferry/core";
import type Docker from "dockerode";
import { type Daemon, DaemonRefusal } from "./daemon.ts";
import { inOrder } from "./resize.ts";
import { sessionStreams, UNTYPED_DETACH_KEYS } from "./session-streams.ts";

/** How long a process has to end by itself after a hang-up, or to be reported after its output has ended. */
const LINGER_MS = 1000;
const REPORT_LIMIT_MS = 120_000;

interface ExecOptions extends SessionOptions {
  readonly user?: string;
  /** Docker cannot end an exec. This gets the process's id on the Docker host. */
  readonly kill?: (hostPid: number) => Promise<void>;
}

/** Docker announces neither that an exec has been launched nor, on its connection, how it ended. */
async function inspectUntil(
  daemon: Daemon,
  exec: Docker.Exec,
  holds: (state: Docker.ExecInspectInfo) => boolean,
): Promise<Docker.ExecInspectInfo> {
  const deadline = Date.now() + REPORT_LIMIT_MS;
  for (let delayMs = 5; Date.now() < deadline; delayMs = Math.min(delayMs * 1.5, 250)) {
    const state = await daemon.ask((_, abortSignal) => exec.inspect({ abortSignal }));
    if (holds(state)) return state;
    await sleep(delayMs);
  }
  throw new Error("Docker did not report the command's outcome");
}

function hasEnded(state: Docker.ExecInspectInfo): boolean {
  return !state.Running && state.ExitCode !== null;
}

export async function execInside(
  daemon: Daemon,
  id: string,
  command: readonly string[],
  options: ExecOptions,
): Promise<Session> {
  const exec = await daemon.ask((docker, abortSignal) =>
    docker.getContainer(id).exec({
      Cmd: [...command],
      User: options.user,
      Tty: options.tty,
      AttachStdin: options.stdin,
      AttachStdout: true,
      AttachStderr: true,
      DetachKeys: UNTYPED_DETACH_KEYS,
      abortSignal,
    }),
  );
  const socket = await daemon.ask((_, abortSignal) => exec.start({ hijack: true, Tty: options.tty, abortSignal }));
  const hasExited = async (): Promise<boolean> => hasEnded(await inspectUntil(daemon, exec, () => true));
  const { ended, hangUp, ...streams } = sessionStreams(socket, options, hasExited);
  const launch = await inspectUntil(daemon, exec, (state) => state.Pid > 0 || hasEnded(state)).catch((error) => {
    hangUp();
    throw error;
  });
  if (!(launch.Pid > 0)) {
    // The reason comes as if the command had printed it.
    const reason = await Promise.all([text(streams.stdout), text(streams.stderr)]);
    throw new DaemonRefusal(400, reason.join("").trim() || "the command could not be started");
  }
  let closed = false;
  const outcome = async (): Promise<number> => {
    await ended;
    if (closed && !(await hasExited())) {
      await sleep(LINGER_MS);
      if (!(await hasExited())) await options.kill?.(launch.Pid);
    }
    return Number((await inspectUntil(daemon, exec, hasEnded)).ExitCode);
  };
  const exitCode = outcome();
  exitCode.catch(() => {});
  return {
    ...streams,
    exitCode,
    resize: inOrder(({ columns, rows }) => daemon.ask(() => exec.resize({ w: columns, h: rows }))),
    close() {
      closed = true;
      hangUp();
    },
  };
}

/** The output of a short command that must succeed. */
export async function runInside(
  daemon: Daemon,
  id: string,
  command: readonly string[],
  user?: string,
): Promise<string> {
  const session = await execInside(daemon, id, command, { stdin: false, tty: false, user });
  const [output, errors, exitCode] = await Promise.all([text(session.stdout), text(session.stderr), session.exitCode]);
  if (exitCode !== 0) throw new DaemonRefusal(500, `${command[0]} exited with ${exitCode}: ${errors.trim()}`);
  return output;
}
