import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { ContainerStatus, PodStatus } from "@podferry/core";
import { allContainerStatuses } from "@podferry/core/status";
import type { Workload } from "./workloads.ts";

function startsOf(ledgerDir: string, pod: string, container: string): number {
  const path = join(ledgerDir, `${pod}.${container}`);
  return existsSync(path) ? readFileSync(path, "utf8").split("\n").length - 1 : 0;
}

/** A pod that was deleted on its way may have run less than planned, but never more. */
export function startViolations({ name, expected }: Workload, ledgerDir: string, deleted: boolean): string[] {
  return Object.entries(expected).flatMap(([container, { starts }]) => {
    const seen = startsOf(ledgerDir, name, container);
    return seen === starts || (deleted && seen < starts)
      ? []
      : [`${name}/${container} started ${seen} times, not ${starts}`];
  });
}

export function statusViolations({ name, phase, expected }: Workload, status: PodStatus | undefined): string[] {
  const statuses = allContainerStatuses(status);
  const wrong = Object.entries(expected).some(([container, { starts, exitCode }]) => {
    const seen = statuses.find((candidate) => candidate.name === container);
    return (
      seen?.restartCount !== Math.max(starts - 1, 0) ||
      (exitCode !== undefined && seen.state?.terminated?.exitCode !== exitCode)
    );
  });
  if (status?.phase === phase && !wrong) return [];
  const shown = statuses.map(({ name, state, restartCount }) => ({ name, state, restartCount }));
  const { phase: seenPhase, reason, message } = status ?? {};
  return [
    `${name} should be ${phase} with ${JSON.stringify(expected)}, and is ${JSON.stringify([seenPhase, reason, message, shown])}`,
  ];
}

/** SIGKILL, which also stands for an end that nobody saw, and SIGTERM. */
const KILLED = [137, 143];

/**
 * Whether the status is a true account of a pod whose job the scheduler ended for `reason`: it failed for that reason,
 * nothing runs, and each container was killed or shows an exit that it really made.
 */
export function isInterrupted(
  { name, expected }: Workload,
  status: PodStatus | undefined,
  reason: string,
  ledgerDir: string,
): boolean {
  const isTrue = ({ name: container, state, restartCount = 0 }: ContainerStatus): boolean => {
    const starts = startsOf(ledgerDir, name, container);
    const { starts: planned = 0, exitCode } = expected[container] ?? {};
    if (state?.running || restartCount > Math.min(starts, Math.max(planned - 1, 0))) return false;
    const seen = state?.terminated?.exitCode;
    if (seen === undefined || KILLED.includes(seen)) return true;
    // Each run before the last that was planned fails. A node can die before it reports a run that has begun.
    const run = restartCount + 1;
    return starts >= run && (run < planned ? seen !== 0 : seen === (exitCode ?? seen));
  };
  // A Job's podFailurePolicy tells a preemption from a failure by this.
  const isMarked = status?.conditions?.some(({ type, status }) => type === "DisruptionTarget" && status === "True");
  return (
    status?.phase === "Failed" &&
    status.reason === reason &&
    (!["JobPreempted", "GangMemberFailed"].includes(reason) || isMarked === true) &&
    allContainerStatuses(status).every(isTrue)
  );
}
