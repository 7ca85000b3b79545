import type { Phase, PodStatus } from "../../contracts/index.ts";
import { initFailed } from "../lifecycle/restarts.ts";
import type { Termination } from "../lifecycle/state.ts";
import { hasRun, isRunning, type Row, stoppedWith } from "./row.ts";

export const DEADLINE_EXCEEDED = {
  reason: "DeadlineExceeded",
  message: "Pod was active on the node longer than the specified deadline",
} as const;

export const EVICTED = "Evicted";

/** Why a pod that was stopped for this cause fails, whatever its containers exit with. */
export function failureOf(termination: Termination | undefined): Pick<PodStatus, "reason" | "message"> | undefined {
  if (termination?.cause === "evicted") return { reason: EVICTED, message: termination.message };
  return termination?.cause === "deadline" ? DEADLINE_EXCEEDED : undefined;
}

export function isTerminal(status: Pick<PodStatus, "phase"> | undefined): boolean {
  return status?.phase === "Succeeded" || status?.phase === "Failed";
}

function failedForGood(row: Row): boolean {
  const stopped = stoppedWith(row);
  return row.role === "init" && stopped !== undefined && initFailed(stopped) && !row.restarts;
}

/** For a pod of which nothing will run again. Sidecars count for nothing. */
export function finalPhaseOf(rows: readonly Row[]): "Succeeded" | "Failed" {
  const appsPassed = rows.every(({ role, status }) => role !== "app" || status.state?.terminated?.exitCode === 0);
  return appsPassed && !rows.some(failedForGood) ? "Succeeded" : "Failed";
}

/** The first rule that holds wins. */
export function phaseOf(rows: readonly Row[]): Phase {
  if (rows.some(failedForGood)) return "Failed";
  if (rows.some((row) => !hasRun(row) || (row.role === "init" && isRunning(row)))) return "Pending";
  if (rows.some((row) => isRunning(row) || (row.role === "app" && row.restarts))) return "Running";
  return finalPhaseOf(rows);
}
