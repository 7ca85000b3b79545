import type { ContainerStatus, Pod, PodStatus } from "../../contracts/index.ts";
import { initFailed } from "../lifecycle/restarts.ts";
import { rowsFrom, statusAfter } from "./outside-status.ts";
import { isTerminal, phaseOf } from "./phase.ts";
import { hasRun, isRunning, type Row } from "./row.ts";

/** Within one instance a container only moves forward, and a failure outranks a success. */
function progressOf({ state, lastState }: Partial<ContainerStatus>): number {
  if (state?.terminated) return state.terminated.exitCode === 0 ? 4 : 5;
  if (state?.waiting && lastState?.terminated) return 3;
  if (state?.running) return 2;
  return state?.waiting ? 1 : 0;
}

function supersedes(report: Partial<ContainerStatus>, known: ContainerStatus): boolean {
  if (progressOf(report) === 0) return false;
  const newer = (report.restartCount ?? 0) - known.restartCount;
  if (newer !== 0) return newer > 0;
  return known.state?.terminated ? progressOf(report) > progressOf(known) : progressOf(report) >= progressOf(known);
}

function withReport(row: Row, report: Partial<ContainerStatus>): Row {
  const known = row.status;
  if (report.name !== known.name || !supersedes(report, known)) return row;
  const { running, terminated, waiting } = report.state ?? {};
  const reason = terminated?.reason || (terminated?.exitCode === 0 ? "Completed" : "Error");
  const state = terminated
    ? { terminated: { ...terminated, reason } }
    : running
      ? { running }
      : { waiting: { ...known.state?.waiting, ...waiting } };
  const up = "running" in state;
  const ready = row.role === "init" ? Boolean(terminated && !initFailed(terminated)) : up && (report.ready ?? true);
  const status: ContainerStatus = {
    ...known,
    ...(report.containerID && { containerID: report.containerID }),
    state,
    lastState: report.lastState ?? {},
    restartCount: report.restartCount ?? 0,
    started: up,
    ready,
  };
  return { ...row, status };
}

/**
 * Derives a pod's status from the container states that another system reports, in any order and possibly stale. There
 * `terminated` is final, and a container that will run again is `waiting` with a `lastState`.
 */
export function statusFromContainers(
  pod: Pod,
  reported: readonly Partial<ContainerStatus>[],
  previous: PodStatus | undefined,
  nowMs: number,
): PodStatus {
  if (previous && isTerminal(previous)) return previous;
  const merged = rowsFrom(pod, previous)
    .map((row) => reported.reduce(withReport, row))
    .map((row) => ({ ...row, restarts: Boolean(row.status.state?.waiting) }));
  // Some sites never report init containers. Once an app has run they are left out, since their state is unknown.
  const appRan = merged.some((row) => row.role === "app" && hasRun(row));
  const rows = merged.filter((row) => row.role === "app" || !appRan || hasRun(row));
  const derived = phaseOf(rows);
  const phase = derived === "Failed" && rows.some(isRunning) ? "Pending" : derived;
  return statusAfter(pod, previous, { rows, phase, hasSandbox: rows.some(hasRun) && !isTerminal({ phase }) }, nowMs);
}
