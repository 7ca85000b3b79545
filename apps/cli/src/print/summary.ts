// The columns of `kubectl get pod`, which come from the containers' states rather than from the phase.
import type { ContainerStatus, Pod } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";

interface Summary {
  readonly ready: string;
  readonly status: string;
  readonly restarts: number;
}

function reasonOf({ state }: ContainerStatus): string | undefined {
  const ended = state?.terminated;
  return ended === undefined ? state?.waiting?.reason : ended.reason || `ExitCode:${ended.exitCode}`;
}

function holds(pod: Pod, type: string): boolean {
  return pod.status?.conditions?.some((condition) => condition.type === type && condition.status === "True") ?? false;
}

function appStatus(pod: Pod): string | undefined {
  const apps = pod.status?.containerStatuses ?? [];
  const reason = apps.map(reasonOf).find(Boolean);
  if (reason !== "Completed") return reason;
  const isRunning = apps.some(({ ready, state }) => ready && state?.running);
  if (isRunning && holds(pod, "Ready")) return "Running";
  // kubectl 1.34 shows Completed here if the first container by name succeeded, which hides a failure.
  const failed = apps.find(({ state }) => state?.terminated?.exitCode);
  if (failed !== undefined) return reasonOf(failed);
  return isRunning ? "NotReady" : reason;
}

export function summarize(pod: Pod): Summary {
  const {
    initContainerStatuses: inits = [],
    containerStatuses: apps = [],
    phase = "Pending",
    reason,
  } = pod.status ?? {};
  const sidecarNames = new Set(
    pod.spec.initContainers?.filter((init) => init.restartPolicy === "Always").map(({ name }) => name),
  );
  const sidecars = inits.filter(({ name }) => sidecarNames.has(name));
  const done = inits.findIndex(
    ({ name, state, started }) => state?.terminated?.exitCode !== 0 && !(sidecarNames.has(name) && started),
  );
  const current = holds(pod, "Initialized") ? undefined : inits[done];

  let status = appStatus(pod) ?? reason ?? phase;
  if (current !== undefined) {
    const why = reasonOf(current) ?? "PodInitializing";
    status = `Init:${why === "PodInitializing" ? `${done}/${inits.length}` : why}`;
  }
  if (pod.metadata.deletionTimestamp !== undefined && !isTerminal(pod.status)) status = "Terminating";
  const counted = current === undefined ? [...sidecars, ...apps] : inits;
  const ready = [...sidecars, ...apps].filter((container) => container.ready).length;
  return {
    ready: `${ready}/${sidecarNames.size + pod.spec.containers.length}`,
    status,
    restarts: counted.reduce((sum, { restartCount }) => sum + restartCount, 0),
  };
}
