import { type LogRequest, type PodReport, ProviderError } from "../../contracts/index.ts";
import { allContainerStatuses } from "./outside-status.ts";

/** Which instance's log a request means. Its errors are the kubelet's. */
export function chooseLogAttempt(report: PodReport, { container, previous, attempt }: LogRequest): number {
  const status = allContainerStatuses(report.status).find(({ name }) => name === container);
  if (!status) throw new ProviderError("not-found", `container "${container}" not found in pod "${report.name}"`);
  const { state, lastState, restartCount } = status;
  const subject = `container "${container}" in pod "${report.name}"`;
  // While a container waits to restart, `lastState` is the instance that `restartCount` counts.
  const latestRan = Boolean(state?.running ?? state?.terminated?.containerID ?? lastState?.terminated);
  if (attempt !== undefined) {
    if (latestRan && attempt >= 0 && (attempt === restartCount || attempt === restartCount - 1)) return attempt;
    throw new ProviderError("not-found", `${subject} has no log for attempt ${attempt}`);
  }
  if (previous) {
    if (!lastState?.terminated) throw new ProviderError("bad-request", `previous terminated ${subject} not found`);
    return state?.waiting ? restartCount : Math.max(restartCount - 1, 0);
  }
  if (latestRan) return restartCount;
  if (state?.terminated) throw new ProviderError("bad-request", `${subject} is terminated`);
  const reason = state?.waiting?.reason;
  const pullProblems = new Map([
    ["ErrImagePull", "image can't be pulled"],
    ["ImagePullBackOff", "trying and failing to pull image"],
  ]);
  throw new ProviderError("bad-request", `${subject} is waiting to start: ${pullProblems.get(reason ?? "") ?? reason}`);
}
