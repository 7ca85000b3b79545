import type { Usage } from "@podferry/core";
import { errorCode, readTextIfPresent } from "@podferry/system/files";
import { processes } from "./process-table.ts";

/** Safe against the reuse of a pid. */
export interface ProcessId {
  readonly pid: number;
  readonly bornMs: number;
}

const LAUNCH_WINDOW_MS = 10_000;

export function isAlive({ pid, bornMs }: ProcessId): boolean {
  return processes.find(pid)?.bornMs === bornMs;
}

export function sendSignal(pid: number, signal: NodeJS.Signals | number): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    // EPERM: a setuid program, which no retry would reach.
    if (errorCode(error) !== "ESRCH" && errorCode(error) !== "EPERM") throw error;
  }
}

/** Parents come before their children. */
export function* descendantsOf(pid: number): Generator<number> {
  const queue = processes.childrenOf(pid);
  for (const next of queue) {
    yield next;
    queue.push(...processes.childrenOf(next));
  }
}

/** The process's number in each PID namespace, outermost first. */
function numbersOf(pid: number | "self"): readonly string[] {
  const line = readTextIfPresent(`/proc/${pid}/status`)?.match(/^NSpid:(.*)$/m)?.[1];
  return line?.match(/\d+/g) ?? [];
}

export function isInContainer(pid: number): boolean {
  return numbersOf(pid).length > numbersOf("self").length;
}

export const innermostPid = (pid: number): number => Number(numbersOf(pid).at(-1));

export function isFirstInContainer(pid: number): boolean {
  return isInContainer(pid) && innermostPid(pid) === 1;
}

/** Kills what a session's leader leaves behind, and the leader if it still runs. */
export function killSession(leader: ProcessId): void {
  const members = processes.all().filter((info) => info.leader === leader.pid);
  if (members.some(({ pid, bornMs }) => pid === leader.pid && bornMs !== leader.bornMs)) return;
  // A number is not reused while its session has a member, so one old member shows that the session is still ours.
  if (!members.some(({ bornMs }) => bornMs >= leader.bornMs && bornMs - leader.bornMs < LAUNCH_WINDOW_MS)) return;
  for (const { pid } of members) sendSignal(pid, "SIGKILL");
}

export function usageOfTree(root: number): Usage {
  const pids = [root, ...descendantsOf(root)];
  const total = (measure: (pid: number) => number): number => pids.reduce((sum, pid) => sum + measure(pid), 0);
  return {
    atMs: Date.now(),
    cpuNanoseconds: total((pid) => processes.find(pid)?.cpuMs ?? 0) * 1e6,
    memoryBytes: total(processes.residentBytes),
  };
}
