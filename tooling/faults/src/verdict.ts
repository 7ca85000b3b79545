import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { ContainerState, PodStatus } from "@podferry/core";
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

/**
 * For a pod of which the service itself may have lost a run's outcome: the most starts that its status then allows.
 * Nothing if no loss explains the status. A loss must show as a failure, and spoil no other container's exit code.
 */
export function afterLostOutcome(workload: Workload, status: PodStatus | undefined): Workload | undefined {
  const statuses = allContainerStatuses(status);
  const isLost = ({ terminated }: ContainerState = {}): boolean =>
    terminated?.exitCode === 255 || terminated?.reason === "ContainerStatusUnknown";
  // Only the last two runs show, so a third may be all that tells of the first's loss.
  const showsLoss = statuses.some((each) => isLost(each.state) || isLost(each.lastState) || each.restartCount >= 2);
  const areOthersRight = statuses.every(({ name, state }) => {
    const { exitCode } = workload.expected[name] ?? {};
    return exitCode === undefined || !state?.terminated || isLost(state) || state.terminated.exitCode === exitCode;
  });
  const isPhaseRight = status?.phase === "Failed" || status?.phase === workload.phase;
  if (!showsLoss || !areOthersRight || !isPhaseRight) return undefined;
  const expected = Object.fromEntries(statuses.map(({ name, restartCount }) => [name, { starts: restartCount + 1 }]));
  return { ...workload, expected };
}
