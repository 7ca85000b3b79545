import type { Container, PodStatus } from "@podferry/core";
import { isTerminal, waitingStatus } from "@podferry/core/status";
import { timestamp } from "@podferry/core/text";
import type { Explanation } from "./ending.ts";
import { isArrayPool } from "./ids.ts";
import { type Allocation, type BoundPod, type LivePod, unstagedContainers, vacancies, type Waiting } from "./state.ts";

export function statusOf(state: Allocation, bound: BoundPod): PodStatus {
  if (bound.final) return bound.final;
  const pod = bound as LivePod;
  // A runner's final status is not the pod's until the job's ending is understood.
  const live = isTerminal(pod.report?.status) ? pod.lastLiveStatus : pod.report?.status;
  if (live) return live;
  const { reason, message, containers } = waitOf(state, pod);
  const named = showingReason(state, pod, reason).map(({ name }) => [name, { reason }]);
  const wait = { reason, message, containers: reason ? Object.fromEntries(named) : containers };
  return waitingStatus(pod.pod, { ...wait, startedAtMs: pod.startedAtMs });
}

/**
 * kubectl shows a waiting container's reason in place of the pod's. Clients expect `PodInitializing` wherever there are
 * init containers, so only the first departs from that, and for a queue only once the scheduler says why it waits.
 */
function showingReason({ stage }: Allocation, { pod }: LivePod, reason: string | undefined): readonly Container[] {
  const [first] = pod.spec.initContainers ?? [];
  if (!first) return pod.spec.containers;
  return reason !== "JobQueued" || (stage.name === "queued" && stage.reason) ? [first] : [];
}

export function backOffMessage(image: string | undefined): string {
  return `Back-off pulling image ${JSON.stringify(image)}`;
}

function waitOf(state: Allocation, pod: LivePod): Explanation & { readonly containers?: Waiting } {
  const { stage, jobId, delay, policy } = state;
  if (stage.name === "staging" && unstagedContainers(pod).length > 0) return { containers: pullsOf(pod) };
  if (stage.name === "staging" && pod.obstacle) {
    const errors = Object.entries(pod.obstacle.configErrors);
    const waiting = errors.map(([name, message]) => [name, { reason: "CreateContainerConfigError", message }]);
    return { containers: Object.fromEntries(waiting) };
  }
  if (state.gang && !state.submitBegan && vacancies(state) > 0) {
    const { name, size } = state.gang;
    return { reason: "GangWaiting", message: `gang ${name} waits until it has ${size} pods` };
  }
  if (stage.name === "staging" || stage.name === "submitting") {
    if (delay !== undefined) return { reason: "SubmitDelayed", message: delay };
    const message = `waiting for one of ${policy.maxQueuedJobs} jobs to end`;
    return stage.name === "staging" && stage.isQueueFull ? { reason: "JobLimitReached", message } : {};
  }
  if (jobId === undefined)
    return { reason: "SubmitUnanswered", message: stage.name === "unconfirmed" ? stage.message : undefined };
  const progress = stage.name !== "queued" ? "is starting" : stage.reason ? `is queued: ${stage.reason}` : "is queued";
  const startsAtMs = stage.name === "queued" ? stage.startsAtMs : undefined;
  const estimate = startsAtMs === undefined ? "" : `; the scheduler expects it to start at ${timestamp(startsAtMs)}`;
  const shared = isArrayPool(state.pool) ? "a job array" : `pool ${state.pool}`;
  return {
    reason: "JobQueued",
    message: `${state.pool === undefined ? `job ${jobId}` : `in ${shared}, the pod`} ${progress}${estimate}`,
  };
}

function pullsOf(pod: LivePod): Waiting {
  const failed = new Map(Object.entries(pod.failedPull?.waiting ?? {}));
  const entries = unstagedContainers(pod).flatMap(({ name, image }) => {
    const waiting = failed.get(name);
    if (waiting?.reason !== "ErrImagePull" || !pod.failedPull?.isBackingOff) return waiting ? [[name, waiting]] : [];
    const message = `${backOffMessage(image)}: ErrImagePull: ${waiting.message}`;
    return [[name, { reason: "ImagePullBackOff", message }]];
  });
  return Object.fromEntries(entries);
}
