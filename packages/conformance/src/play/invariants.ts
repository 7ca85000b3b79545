import type { ContainerStatus, PodSpec, PodStatus } from "@podferry/core";
import { allContainerStatuses, isTerminal } from "@podferry/core/status";

const hasBegun = ({ state }: ContainerStatus): boolean => Boolean(state?.running ?? state?.terminated?.containerID);

function* faultsOfStatus(status: PodStatus, spec: PodSpec): Generator<string> {
  const running = allContainerStatuses(status).filter((container) => container.state?.running);
  if (isTerminal(status) && running.length > 0) yield `the pod was ${status.phase} while ${running[0]?.name} ran`;
  for (const { name, containerID, state } of running) {
    if (!containerID || !state?.running?.startedAt || !status.startTime)
      yield `${name} ran without an id or start time`;
  }
  if (!status.containerStatuses?.some(hasBegun)) return;
  for (const { name, restartPolicy } of spec.initContainers ?? []) {
    const exitCode = status.initContainerStatuses?.find((c) => c.name === name)?.state?.terminated?.exitCode;
    if (restartPolicy !== "Always" && exitCode !== 0) yield `an app container began before ${name} had succeeded`;
  }
}

function* faultsOfChange(before: PodStatus, after: PodStatus): Generator<string> {
  if (isTerminal(before) && after.phase !== before.phase) yield `the phase went from ${before.phase} to ${after.phase}`;
  for (const was of allContainerStatuses(before)) {
    const now = allContainerStatuses(after).find((container) => container.name === was.name);
    if (now === undefined) yield `${was.name} vanished from the status`;
    else if (now.restartCount < was.restartCount) yield `the restart count of ${was.name} fell`;
    else if (now.restartCount === was.restartCount && was.state?.terminated) {
      const exit = now.state?.terminated ?? now.lastState?.terminated;
      if (now.state?.running) yield `${was.name} ran again without a restart being counted`;
      else if (exit?.exitCode !== was.state.terminated.exitCode) yield `the exit code of ${was.name} changed`;
    }
  }
}

/** What must hold of every status that a pod reports, whichever of them a slow reader happens to see. */
export function brokenInvariants(statuses: readonly PodStatus[], spec: PodSpec): string[] {
  const faults = statuses.flatMap((status, index) => [
    ...faultsOfStatus(status, spec),
    ...faultsOfChange(statuses[index - 1] ?? {}, status),
  ]);
  return [...new Set(faults)];
}
