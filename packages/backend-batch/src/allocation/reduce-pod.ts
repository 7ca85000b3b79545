import { posix } from "node:path";
import { isTerminal } from "@podferry/core/status";
import type { JobReport, StagedImage } from "@podferry/job-runner/protocol";
import { failedStatus } from "./ending.ts";
import type { Event, PodFact } from "./events.ts";
import { type Allocation, type BoundPod, graceOf, type LivePod } from "./state.ts";
import { statusOf } from "./status.ts";

export function reducePod(state: Allocation, bound: BoundPod, event: PodFact & Event): BoundPod {
  if (event.type === "cleanedUp") return { ...bound, cleanedUp: true, pod: undefined };
  if (bound.final) return bound;
  const pod = bound as LivePod;
  const { atMs } = event;
  switch (event.type) {
    case "specChanged": {
      // A job keeps the launcher that it was submitted with.
      const launcher = state.submitBegan ? pod.launcher : event.launcher;
      const { digest, obstacle } = event;
      return { ...pod, pod: event.pod, digest, obstacle, launcher, revision: pod.revision + 1 };
    }
    case "obstacleFound":
      return { ...pod, obstacle: pod.obstacle && { ...pod.obstacle, isAnnounced: true } };
    case "deleted": {
      const gracePeriodSeconds =
        event.gracePeriodSeconds ?? pod.pod.metadata.deletionGracePeriodSeconds ?? graceOf(pod.pod);
      if (pod.deletion && pod.deletion.gracePeriodSeconds <= gracePeriodSeconds) return pod;
      return { ...pod, deletion: { atMs, gracePeriodSeconds }, revision: pod.revision + 1 };
    }
    case "imagesFound":
      return withImages(state, pod, event.images);
    case "imagesPurged":
      return { ...pod, purgedImages: event.paths };
    case "pullFailed": {
      const count = (pod.failedPull?.count ?? 0) + 1;
      return { ...pod, failedPull: { digest: event.digest, waiting: event.waiting, count, atMs } };
    }
    case "pullBackedOff":
      return { ...pod, failedPull: pod.failedPull && { ...pod.failedPull, isBackingOff: true } };
    case "specSent":
      return { ...pod, sentRevision: event.revision };
    case "stopSent":
      return { ...pod, stopSentMs: atMs };
    case "claimed":
      return { ...pod, claim: event.by };
    case "cancelled":
      return pod.cancelled ? pod : { ...pod, cancelled: event.why };
    case "reported": {
      const heard = event.report ? withReport(pod, event.report) : pod;
      if (!event.read) return heard;
      // A write from a connection that was given up can land after a later one, so a runner that lags is told again.
      return { ...heard, lastRead: event.read, sentRevision: heard.report ? 0 : heard.sentRevision };
    }
    case "finished":
      return { ...pod, final: pod.report?.status, endedByRunner: true };
    case "failed": {
      const last = pod.report?.status ?? statusOf(state, pod);
      return { ...pod, final: failedStatus(pod.pod, last, { ...event.why, deleted: !!pod.deletion }, atMs) };
    }
  }
}

function withReport(pod: BoundPod, { events: _events, version: _version, ...report }: JobReport): BoundPod {
  const known = pod.report;
  // The job's attribute comes without messages or events, so the file of the same number is still news.
  const isFuller = report.sequence === known?.sequence && report.eventCount > known.eventCount;
  if (report.sequence <= (known?.sequence ?? 0) && !isFuller) return pod;
  const isFirstFinal = isTerminal(report.status) && !isTerminal(known?.status);
  return { ...pod, report, lastLiveStatus: isFirstFinal ? known?.status : pod.lastLiveStatus };
}

/** `isTransferred` arrives as a wish. A submitted job takes no more files, and names must not clash in its directory. */
function withImages(state: Allocation, pod: BoundPod, found: Readonly<Record<string, StagedImage>>): BoundPod {
  const staged = state.pods.flatMap(({ images = {} }) => Object.values(images));
  const clashes = (path: string) => (other: StagedImage) =>
    other.path !== path && posix.basename(other.path) === posix.basename(path);
  const travels = ({ path, isTransferred = false }: StagedImage): boolean =>
    state.submitBegan
      ? staged.some((other) => other.path === path && other.isTransferred)
      : isTransferred && ![...staged, ...Object.values(found)].some(clashes(path));
  const added = Object.entries(found).map(([name, image]) => [name, { ...image, isTransferred: travels(image) }]);
  const revision = pod.revision + (added.length > 0 ? 1 : 0);
  const purgedImages = pod.purgedImages?.filter((path) => !Object.values(found).some((image) => image.path === path));
  return { ...pod, images: { ...pod.images, ...Object.fromEntries(added) }, purgedImages, revision };
}
