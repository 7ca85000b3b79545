import {
  type Logger,
  messageOf,
  type Notice,
  type Pod,
  type PodInput,
  type PodReport,
  type PodStatus,
  type Provider,
  ProviderError,
} from "@podferry/core";
import type { ApiClient } from "../api/client.ts";
import { listWatch } from "../api/list-watch.ts";
import type { HostPort } from "../host-port.ts";
import { ObjectCache } from "../inputs/object-cache.ts";
import { ServiceLinks } from "../inputs/service-links.ts";
import { WorkQueue } from "../work-queue.ts";
import { EventRecorder } from "./event-recorder.ts";
import { PodDriver } from "./pod-driver.ts";
import { PodInputs } from "./pod-inputs.ts";
import { publish } from "./publish.ts";
import { EPHEMERAL_REFUSAL } from "./status-patch.ts";
import { TrackedPod } from "./tracked-pod.ts";
import { lostStatus } from "./verdicts.ts";

const PROVIDER_CALLS_AT_ONCE = 32;
const STATUS_WRITES_AT_ONCE = 16;

export interface PodControllerOptions {
  readonly api: ApiClient;
  readonly provider: Provider;
  readonly nodeName: string;
  readonly node: () => PodInput["node"];
  readonly apiAddressForPods: HostPort | undefined;
  /** Whether this daemon holds the Node's Lease. */
  readonly mayAct: () => boolean;
  readonly onEventDropped: () => void;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

/**
 * Joins the API server's pods with the provider's. Each direction has a queue of its own, so that a slow backend
 * delays no status, and a slow API server no delete.
 */
export class PodController {
  readonly objects: ObjectCache<TrackedPod>;
  readonly toProvider: WorkQueue<TrackedPod>;
  readonly toApi: WorkQueue<TrackedPod>;
  private readonly byUid = new Map<string, TrackedPod>();
  private readonly byName = new Map<string, TrackedPod>();
  private readonly services: ServiceLinks;
  private readonly events: EventRecorder;
  /** Until the API server has listed our pods, every pod of the provider would look like an orphan. */
  private listed = false;
  private lastChangeMs = 0;

  constructor(private readonly options: PodControllerOptions) {
    const { api, provider, nodeName, node, mayAct, log, signal } = options;
    this.services = new ServiceLinks(options.apiAddressForPods);
    this.objects = new ObjectCache(api, (tracked) => this.toProvider.add(tracked), signal);
    const driver = new PodDriver({
      provider,
      inputs: new PodInputs({ api, node, objects: this.objects, services: this.services, warn: this.warn.bind(this) }),
      onVerdict: (tracked, status) => this.onVerdict(tracked, status),
      onRemoved: (tracked) => this.byUid.delete(tracked.uid),
      driveAfter: (tracked, delayMs) => this.toProvider.addAfter(tracked, delayMs),
    });
    const warnOf = (what: string) => (tracked: TrackedPod, error: unknown) => {
      if (!signal.aborted) log.warn({ ...tracked.fields, error: messageOf(error) }, `cannot ${what}; will try again`);
    };
    this.toProvider = new WorkQueue({
      concurrency: PROVIDER_CALLS_AT_ONCE,
      work: (tracked) => driver.drive(tracked),
      mayWork: () => this.listed && this.services.loaded && mayAct(),
      onError: (tracked, error) => {
        warnOf("pass a pod to the backend")(tracked, error);
        if (error instanceof ProviderError) this.warn(tracked, "FailedSync", error.message);
      },
    });
    this.toApi = new WorkQueue({
      concurrency: STATUS_WRITES_AT_ONCE,
      work: (tracked) => publish(api, tracked, (pod) => this.observe(tracked, pod)),
      mayWork: mayAct,
      onError: warnOf("write a pod's status"),
    });
    const lastBusyMs = (): number => (this.toApi.depth > 0 ? Date.now() : this.lastChangeMs);
    this.events = new EventRecorder({ api, nodeName, lastBusyMs, onDropped: options.onEventDropped, log, signal });
  }

  start(): void {
    const { api, provider, nodeName, log, signal } = this.options;
    signal.addEventListener(
      "abort",
      provider.watch((notice) => this.onNotice(notice)),
    );
    this.services.watch(api, () => this.resume(), log, signal);
    listWatch<Pod>(
      api,
      { path: "/api/v1/pods", fieldSelector: `spec.nodeName=${nodeName}` },
      {
        listed: (pods) => this.onListed(pods),
        changed: (pod) => this.onPod(pod),
        deleted: (pod) => {
          const tracked = this.track(pod.metadata.uid);
          tracked.observe(pod);
          this.onGone(tracked);
        },
        failed: (error) => log.warn({ error: messageOf(error) }, "cannot watch pods"),
      },
      signal,
    );
  }

  resume(): void {
    this.toProvider.resume();
    this.toApi.resume();
  }

  find(namespace: string, name: string): TrackedPod | undefined {
    return this.byName.get(`${namespace}/${name}`);
  }

  podOf(uid: string): Pod | undefined {
    return this.byUid.get(uid)?.pod;
  }

  all(): readonly TrackedPod[] {
    return [...this.byName.values()];
  }

  private track(uid: string): TrackedPod {
    const tracked = this.byUid.get(uid) ?? new TrackedPod(uid);
    this.byUid.set(uid, tracked);
    return tracked;
  }

  private sync(tracked: TrackedPod): void {
    this.lastChangeMs = Date.now();
    this.toApi.add(tracked);
    this.toProvider.add(tracked);
  }

  private onListed(pods: readonly Pod[]): void {
    const uids = new Set(pods.map(({ metadata }) => metadata.uid));
    for (const tracked of this.byUid.values()) if (!uids.has(tracked.uid)) this.onGone(tracked);
    for (const pod of pods) this.onPod(pod);
    this.listed = true;
    this.resume();
  }

  private onPod(pod: Pod): void {
    const tracked = this.track(pod.metadata.uid);
    this.byName.set(`${pod.metadata.namespace}/${pod.metadata.name}`, tracked);
    this.observe(tracked, pod);
  }

  private observe(tracked: TrackedPod, pod: Pod): void {
    const known = (tracked.pod?.spec.ephemeralContainers ?? pod.status?.ephemeralContainerStatuses ?? []).length;
    if (tracked.gone || !tracked.observe(pod)) return;
    for (const { name } of pod.spec.ephemeralContainers?.slice(known) ?? []) {
      this.warn(tracked, "UnsupportedField", `spec.ephemeralContainers{${name}}: ${EPHEMERAL_REFUSAL}`);
    }
    this.sync(tracked);
  }

  private onGone(tracked: TrackedPod): void {
    const key = `${tracked.pod?.metadata.namespace}/${tracked.pod?.metadata.name}`;
    if (this.byName.get(key) === tracked) this.byName.delete(key);
    tracked.gone = true;
    this.toProvider.add(tracked);
  }

  private onNotice(notice: Notice): void {
    if (notice.type === "snapshot") {
      const uids = new Set(notice.pods.map(({ uid }) => uid));
      for (const tracked of this.byUid.values()) if (tracked.report && !uids.has(tracked.uid)) this.onLost(tracked);
      for (const report of notice.pods) this.onReport(report);
    } else if (notice.type === "status") {
      this.onReport(notice.pod);
    } else if (notice.type === "event") {
      const pod = this.byUid.get(notice.event.uid)?.pod;
      if (pod) this.events.record(pod, notice.event);
    } else {
      const tracked = this.byUid.get(notice.uid);
      if (tracked) this.onLost(tracked);
    }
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
    this.sync(tracked);
  }

  /** The provider no longer has the pod. A final status that it gave still stands. */
  private onLost(tracked: TrackedPod): void {
    const { pod, status, ended } = tracked;
    tracked.verdict = ended || pod === undefined ? status : lostStatus(pod, status, Date.now());
    tracked.report = undefined;
    tracked.accepted = false;
    this.sync(tracked);
  }

  private onVerdict(tracked: TrackedPod, status: PodStatus): void {
    const { reason, message = "", phase } = status;
    if (tracked.verdict?.phase === phase && tracked.verdict?.message === status.message) return;
    tracked.verdict = status;
    if (reason && message !== tracked.pod?.status?.message) this.warn(tracked, reason, message);
    this.toApi.add(tracked);
    if (tracked.ended) this.toProvider.add(tracked);
  }

  private warn({ pod, uid }: TrackedPod, reason: string, message: string): void {
    if (pod) this.events.record(pod, { uid, atMs: Date.now(), type: "Warning", reason, message });
  }
}
