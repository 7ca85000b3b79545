import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { allContainerStatuses, type PodStatus } from "@podferry/core";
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
