import type { PodEvent, PodSpec, PodStatus } from "@podferry/core";
import { allContainerStatuses } from "@podferry/core/status";

const BLOCKED = /^(CreateContainer(Config)?Error|ErrImage\w+|ImagePullBackOff|InvalidImageName)$/;

export function blocksSandbox({ reason }: PodEvent): boolean {
  return reason === "FailedMount" || reason === "FailedCreatePodSandBox";
}

/** Why the pod does no work in its job, if it is for something that it lacks. A sidecar alone does none. */
export function blockageOf(spec: PodSpec, status: PodStatus, sandboxWarning: string | undefined): string | undefined {
  const sidecars = spec.initContainers?.filter(({ restartPolicy }) => restartPolicy === "Always") ?? [];
  const containers = allContainerStatuses(status);
  const works = containers.some(
    ({ name, state }) =>
      (state?.running || state?.waiting?.reason === "CrashLoopBackOff") && !sidecars.some((it) => it.name === name),
  );
  if (works) return undefined;
  const blocked = containers.find(({ state }) => BLOCKED.test(state?.waiting?.reason ?? ""));
  if (blocked) return `container ${blocked.name}: ${blocked.state?.waiting?.message}`;
  const sandbox = status.conditions?.find(({ type }) => type === "PodReadyToStartContainers");
  return sandbox?.status === "True" ? undefined : sandboxWarning;
}
