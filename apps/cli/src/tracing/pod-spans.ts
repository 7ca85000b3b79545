/** From what a provider reports to the spans of each pod's trace. A span is given once, when it has ended. */
import type { ContainerState, PodEvent, PodReport, WatchEvent } from "@podferry/core";
import { allContainerStatuses, hasStartedAny, isTerminal } from "@podferry/core/status";

export interface PodSpan {
  readonly uid: string;
  readonly name: string;
  /** The pod's own span, of which the others are children. */
  readonly isRoot?: boolean;
  readonly startMs: number;
  readonly endMs: number;
  readonly attributes: Readonly<Record<string, string | number | undefined>>;
  readonly error?: string;
}

interface Open {
  readonly seenAtMs: number;
  /** When each thing that is under way began, by a key of its own. */
  readonly began: Map<string, number>;
  /** The IDs of the containers that have their span. */
  done: ReadonlySet<string | undefined>;
}

type Ended = NonNullable<ContainerState["terminated"]> & { readonly name: string; readonly image: string };

const endedIn = ({ status }: PodReport): Ended[] =>
  allContainerStatuses(status).flatMap(({ name, image, state, lastState }) =>
    [lastState?.terminated, state?.terminated].flatMap((ended) =>
      ended?.containerID ? { ...ended, name, image } : [],
    ),
  );

export class PodSpans {
  /** By UID. Null once the pod has ended. */
  readonly #pods = new Map<string, Open | null>();

  next(change: WatchEvent, nowMs: number): PodSpan[] {
    switch (change.type) {
      case "snapshot":
        // What had ended by then was an earlier process's to tell.
        for (const report of change.pods) if (!this.#pods.has(report.uid)) this.#reported(report, nowMs);
        return [];
      case "status":
        return this.#reported(change.pod, nowMs);
      case "event":
        return this.#announced(change.event);
      case "forgotten":
        this.#pods.delete(change.uid);
        return [];
    }
  }

  #open(uid: string, nowMs: number): Open | null {
    if (!this.#pods.has(uid)) this.#pods.set(uid, { seenAtMs: nowMs, began: new Map(), done: new Set() });
    return this.#pods.get(uid) ?? null;
  }

  #announced({ uid, atMs, reason, message, fieldPath = "" }: PodEvent): PodSpan[] {
    const { began } = this.#open(uid, atMs) ?? {};
    const image = /image "([^"]*)"/.exec(message)?.[1];
    if (reason === "Pulling") began?.set(`pull ${image}`, began.get(`pull ${image}`) ?? atMs);
    if (reason === "JobSubmitted") began?.set("queue", atMs);
    if (reason === "Started") began?.set(`container ${/\{(.*)\}/.exec(fieldPath)?.[1]}`, atMs);
    const startMs = began?.get(`pull ${image}`);
    if (startMs === undefined || (reason !== "Pulled" && reason !== "Failed")) return [];
    began?.delete(`pull ${image}`);
    const error = reason === "Failed" ? message : undefined;
    return [{ uid, name: "pull", startMs, endMs: atMs, attributes: { "container.image.name": image }, error }];
  }

  #reported(report: PodReport, nowMs: number): PodSpan[] {
    const { uid, name, namespace, status, jobId } = report;
    const open = this.#open(uid, nowMs);
    if (!open) return [];
    const spans: PodSpan[] = [];
    // A status has only whole seconds. What was seen in that same second is more exact.
    const timeOf = (text: string | undefined, seenMs = nowMs): number => {
      const ms = Date.parse(text ?? "");
      return ms > 0 && (seenMs < ms || seenMs >= ms + 1000) ? ms : seenMs;
    };
    for (const ended of endedIn(report)) {
      if (open.done.has(ended.containerID)) continue;
      open.done = new Set([...open.done, ended.containerID]);
      const startMs = timeOf(ended.startedAt, open.began.get(`container ${ended.name}`));
      spans.push({
        ...{ uid, name: `container ${ended.name}`, startMs, endMs: Math.max(timeOf(ended.finishedAt), startMs) },
        attributes: {
          "k8s.container.name": ended.name,
          "container.image.name": ended.image,
          "process.exit.code": ended.exitCode,
        },
        error: ended.exitCode === 0 ? undefined : ended.reason,
      });
    }
    open.done = new Set(endedIn(report).map(({ containerID }) => containerID));
    const queuedMs = open.began.get("queue");
    if (queuedMs !== undefined && (status.hostIP || hasStartedAny(status) || isTerminal(status))) {
      open.began.delete("queue");
      const endMs = Math.max(Math.min(nowMs, ...spans.map(({ startMs }) => startMs)), queuedMs);
      spans.push({ uid, name: "queue", startMs: queuedMs, endMs, attributes: { "podferry.job.id": jobId } });
    }
    if (!isTerminal(status)) return spans;
    this.#pods.set(uid, null);
    const attributes = {
      "k8s.pod.name": name,
      "k8s.pod.uid": uid,
      "k8s.namespace.name": namespace,
      "podferry.job.id": jobId,
    };
    const error = status.phase === "Failed" ? (status.reason ?? "Failed") : undefined;
    const startMs = Math.min(timeOf(status.startTime, open.seenAtMs), open.seenAtMs);
    return [...spans, { uid, name: "pod", isRoot: true, startMs, endMs: nowMs, attributes, error }];
  }
}
