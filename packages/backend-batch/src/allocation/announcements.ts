import type { Pod, PodEvent } from "@podferry/core";
import { type Announcement, fieldPathOf } from "@podferry/core/lifecycle";
import { allContainersOf } from "@podferry/core/spec";
import { keyOf } from "./actions.ts";
import type { Event } from "./events.ts";
import { isArrayPool } from "./ids.ts";
import { type Allocation, type LivePod, livePods, unstagedContainers } from "./state.ts";
import { backOffMessage } from "./status.ts";

export function containerPath(pod: Pod, name: string): string | undefined {
  const declared = allContainersOf(pod).find(({ container }) => container.name === name);
  return declared && fieldPathOf({ name, role: declared.role });
}

/** The Kubernetes events of one change of state. */
export function announcementsOf(before: Allocation, event: Event, after: Allocation): PodEvent[] {
  const pods = livePods(before).filter(({ uid }) => !("uid" in event) || uid === event.uid);
  const delayed = after.delay === before.delay ? [] : [warning("SubmitDelayed", after.delay)];
  return pods.flatMap((pod) =>
    [...delayed, ...newsFor(pod, before, event, after)].map((news) => ({ atMs: event.atMs, ...news, uid: pod.uid })),
  );
}

function warning(reason: string, message = ""): Announcement {
  return { type: "Warning", reason, message };
}

function newsFor(
  pod: LivePod,
  before: Allocation,
  event: Event,
  after: Allocation,
): readonly (Announcement & Pick<PodEvent, "fieldPath">)[] {
  switch (event.type) {
    case "submitAnswered": {
      const { outcome } = event;
      if (outcome?.outcome === "invalid") return [warning("JobRejected", outcome.message)];
      if (isArrayPool(after.pool)) return [];
      const message = after.pool === undefined ? `Submitted job ${after.jobId}` : `Queued in pool ${after.pool}`;
      return outcome?.outcome === "accepted" ? [{ type: "Normal", reason: "JobSubmitted", message }] : [];
    }
    case "reported": {
      const { report } = after.pods.find(({ uid }) => uid === pod.uid) ?? pod;
      const fresh = (report?.eventCount ?? 0) - (pod.report?.eventCount ?? 0);
      return fresh > 0 ? (event.report?.events.slice(-fresh) ?? []) : [];
    }
    case "obstacleFound":
      return [
        ...(pod.obstacle?.failedMounts ?? []).map((message) => warning("FailedMount", message)),
        ...Object.entries(pod.obstacle?.configErrors ?? {}).map(([name, message]) => ({
          ...warning("Failed", `Error: ${message}`),
          fieldPath: containerPath(pod.pod, name),
        })),
      ];
    case "pullBackedOff":
      return unstagedContainers(pod)
        .filter(({ name }) => pod.failedPull?.waiting[name]?.reason === "ErrImagePull")
        .map(({ name, image }) => ({
          ...{ type: "Normal", reason: "BackOff", message: backOffMessage(image) },
          fieldPath: containerPath(pod.pod, name),
        }));
    case "failed":
      return event.isJobsFault ? [warning(event.why.reason ?? "JobLost", event.why.message)] : [];
    case "actionFailed": {
      const isNew = before.failures[keyOf(event.action)]?.message !== event.message;
      return event.action.type === "fetchOutput" && isNew ? [warning("OutputNotFetched", event.message)] : [];
    }
    default:
      return [];
  }
}
