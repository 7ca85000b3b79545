import type { PodStatus } from "@podferry/core";
import { isTerminal, waitingStatus } from "@podferry/core/status";
import type { Explanation } from "./ending.ts";
import { type Allocation, type BoundPod, type LivePod, unstagedContainers, type Waiting } from "./state.ts";

export function statusOf(state: Allocation, bound: BoundPod): PodStatus {
  if (bound.final) return bound.final;
  const pod = bound as LivePod;
  // A runner's final status is not the pod's until the job's ending is understood.
  const live = isTerminal(pod.report?.status) ? pod.lastLiveStatus : pod.report?.status;
  return live ?? waitingStatus(pod.pod, { ...waitOf(state, pod), startedAtMs: pod.startedAtMs });
}

export function backOffMessage(image: string | undefined): string {
  return `Back-off pulling image ${JSON.stringify(image)}`;
}

function waitOf(state: Allocation, pod: LivePod): Explanation & { readonly containers?: Waiting } {
  const { stage, jobId, delay, policy } = state;
  if (stage.name === "staging" && unstagedContainers(pod).length > 0) return { containers: pullsOf(pod) };
  if (stage.name === "staging" || stage.name === "submitting") {
    if (delay !== undefined) return { reason: "SubmitDelayed", message: delay };
    const message = `waiting for one of ${policy.maxQueuedJobs} jobs to end`;
    return stage.name === "staging" && stage.isQueueFull ? { reason: "JobLimitReached", message } : {};
  }
  if (jobId === undefined)
    return { reason: "SubmitUnanswered", message: stage.name === "unconfirmed" ? stage.message : undefined };
  const progress = stage.name !== "queued" ? "is starting" : stage.reason ? `is queued: ${stage.reason}` : "is queued";
  return { reason: "JobQueued", message: `job ${jobId} ${progress}` };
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
