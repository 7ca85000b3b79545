import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { allContainerStatuses, isTerminal, type PodStatus } from "@podferry/core";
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

/** The outcome that a service's own loss of an exit leaves: no run of a container may have started more than once. */
export function afterLostOutcome(workload: Workload, status: PodStatus | undefined): Workload | undefined {
  const statuses = allContainerStatuses(status);
  const ends = statuses.flatMap(({ state, lastState }) => [state?.terminated, lastState?.terminated]);
  const shown = ends.some((end) => end?.exitCode === 255 || end?.reason === "ContainerStatusUnknown");
  // Only the last two runs show, so a third may be all that tells of the first's loss.
  if (!isTerminal(status) || !(shown || statuses.some(({ restartCount }) => restartCount === 2))) return undefined;
  const expected = Object.fromEntries(statuses.map(({ name, restartCount }) => [name, { starts: restartCount + 1 }]));
  return { ...workload, expected };
}
