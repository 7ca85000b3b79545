import type { Logger, Pod, PodEvent, PodReport, WatchEvent } from "@podferry/core";
import { TrackedPod } from "./tracked-pod.ts";
import { lostStatus } from "./verdicts.ts";

interface PodTableOptions {
  readonly onChanged: (tracked: TrackedPod) => void;
  /** The API server no longer has the pod. It stays in the table until it is removed. */
  readonly onGone: (tracked: TrackedPod) => void;
  readonly onEvent: (pod: Pod, event: PodEvent) => void;
  readonly log: Logger;
}

/** Records what the API server and the provider say of each pod. It calls neither of them. */
export class PodTable {
  private readonly byUid = new Map<string, TrackedPod>();
  private readonly byName = new Map<string, TrackedPod>();

  constructor(private readonly options: PodTableOptions) {}

  find(namespace: string, name: string): TrackedPod | undefined {
    return this.byName.get(`${namespace}/${name}`);
  }

  get(uid: string): TrackedPod | undefined {
    return this.byUid.get(uid);
  }

  podOf(uid: string): Pod | undefined {
    return this.byUid.get(uid)?.pod;
  }

  /** Whether the API server has the pod, and it is still open whether the provider will. */
  isUnsettled(uid: string): boolean {
    const tracked = this.byUid.get(uid);
    return tracked?.pod !== undefined && !tracked.gone && !tracked.accepted && !tracked.ended;
  }

  all(): readonly TrackedPod[] {
    return [...this.byName.values()];
  }

  remove({ uid }: TrackedPod): void {
    this.byUid.delete(uid);
  }

  onListed(pods: readonly Pod[]): void {
    const uids = new Set(pods.map(({ metadata }) => metadata.uid));
    for (const tracked of this.byUid.values()) if (!uids.has(tracked.uid)) this.onGone(tracked);
    for (const pod of pods) this.onPod(pod);
  }

  onDeleted(pod: Pod): void {
    const tracked = this.track(pod.metadata.uid);
    tracked.observe(pod);
    this.onGone(tracked);
  }

  onPod(pod: Pod): void {
    const tracked = this.track(pod.metadata.uid);
    this.byName.set(`${pod.metadata.namespace}/${pod.metadata.name}`, tracked);
    this.observe(tracked, pod);
  }

  observe(tracked: TrackedPod, pod: Pod): void {
    if (!tracked.gone && tracked.observe(pod)) this.options.onChanged(tracked);
  }

  onWatchEvent(change: WatchEvent): void {
    if (change.type === "snapshot") {
      const uids = new Set(change.pods.map(({ uid }) => uid));
      for (const tracked of this.byUid.values()) if (tracked.report && !uids.has(tracked.uid)) this.onLost(tracked);
      for (const report of change.pods) this.onReport(report);
    } else if (change.type === "status") {
      this.onReport(change.pod);
    } else if (change.type === "event") {
      const pod = this.byUid.get(change.event.uid)?.pod;
      if (pod) this.options.onEvent(pod, change.event);
    } else {
      const tracked = this.byUid.get(change.uid);
      if (tracked) this.onLost(tracked);
    }
  }

  private track(uid: string): TrackedPod {
    const tracked = this.byUid.get(uid) ?? new TrackedPod(uid);
    this.byUid.set(uid, tracked);
    return tracked;
  }

  private onGone(tracked: TrackedPod): void {
    const key = `${tracked.pod?.metadata.namespace}/${tracked.pod?.metadata.name}`;
    if (this.byName.get(key) === tracked) this.byName.delete(key);
    tracked.gone = true;
    this.options.onGone(tracked);
  }

  private onReport(report: PodReport): void {
    const tracked = this.track(report.uid);
    const { phase } = report.status;
    if (phase !== tracked.report?.status.phase && tracked.accepted) {
      this.options.log.info({ ...tracked.fields, phase, jobId: report.jobId }, "pod changed phase");
    }
    if (report.jobId !== tracked.report?.jobId) tracked.written = undefined;
    tracked.report = report;
    tracked.accepted = true;
    this.options.onChanged(tracked);
  }

  /** The provider no longer has the pod. A final status that it gave still stands. */
  private onLost(tracked: TrackedPod): void {
    const { pod, status, ended } = tracked;
    tracked.verdict = ended || pod === undefined ? status : lostStatus(pod, status, Date.now());
    tracked.report = undefined;
    tracked.accepted = false;
    this.options.onChanged(tracked);
  }
}
