import { once } from "node:events";
import type { Exit } from "@podferry/core";
import type { Inspection } from "./containers.ts";
import type { Daemon } from "./daemon.ts";

export type KnownExit = Exit & { readonly outcome: "exited" };

const KILLED = 137;
const LATE_OOM_MS = 1000;
const MADE_UP_CODES = [0, 255];
/** No daemon restarts faster. */
const RESTART_MS = 100;

/** The kernel's notice can reach Docker after the exit, and then shows only among its events. */
async function oomReportedLate(daemon: Daemon, { Id, Created, State, HostConfig }: Inspection): Promise<boolean> {
  if (State.ExitCode !== KILLED || !HostConfig.Memory) return false;
  const query = { since: Math.floor(Date.parse(Created) / 1000), filters: { container: [Id], event: ["oom"] } };
  const limit = AbortSignal.timeout(LATE_OOM_MS);
  try {
    const events = await daemon.stream("GET", "/events", query, limit);
    await once(events, "data", { signal: limit }).finally(() => events.destroy());
    return true;
  } catch {
    return false;
  }
}

/** `heard` is what Docker announced at the time, if that reached us, and `watched` is what the kernel told. */
export function recordedExit({ State, Created }: Inspection, heard?: KnownExit, watched?: KnownExit): KnownExit {
  const { ExitCode, OOMKilled, StartedAt, FinishedAt, Error: message } = State;
  if (!(Date.parse(StartedAt) > 0)) {
    return { outcome: "exited", exitCode: 128, finishedAtMs: Date.parse(Created), reason: "StartError", message };
  }
  // Docker notes the start only afterwards, so a short run can seem to end before it.
  const finishedAtMs = Math.max(Date.parse(FinishedAt), Date.parse(StartedAt));
  // An exit that is dated after its own announcement was made up by a restarted daemon.
  if (heard && heard.finishedAtMs < finishedAtMs) return heard;
  // The kernel tells only of the main thread, which can end before the others, so a timely word of Docker's stands.
  const isMadeUp = watched && MADE_UP_CODES.includes(ExitCode) && watched.finishedAtMs + RESTART_MS < finishedAtMs;
  const exit: KnownExit = isMadeUp ? watched : { outcome: "exited", exitCode: ExitCode, finishedAtMs };
  return OOMKilled ? { ...exit, reason: "OOMKilled" } : exit;
}

export async function withLateOom(daemon: Daemon, ended: Inspection, exit: KnownExit): Promise<Exit> {
  return exit.reason === undefined && (await oomReportedLate(daemon, ended)) ? { ...exit, reason: "OOMKilled" } : exit;
}
