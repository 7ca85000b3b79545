import {
  type Logger,
  messageOf,
  type Pod,
  type PodInput,
  type PodStatus,
  type Provider,
  ProviderError,
} from "@podferry/core";
import { WorkQueue } from "@podferry/provider-kit";
import type { HostPort } from "@podferry/system/host-port";
import type { ApiClient } from "../api/client.ts";
import { listWatch } from "../api/list-watch.ts";
import { ObjectCache } from "../inputs/object-cache.ts";
import { ServiceLinks } from "../inputs/service-links.ts";
import { type NetworkSetup, NodeNetwork } from "../network/node-network.ts";
import { EventRecorder } from "./event-recorder.ts";
import { OutageTolerations } from "./outage-tolerations.ts";
import { PodDriver } from "./pod-driver.ts";
import { PodInputs } from "./pod-inputs.ts";
import { PodTable } from "./pod-table.ts";
import { publish, publishDelayMs } from "./publish.ts";
import type { TrackedPod } from "./tracked-pod.ts";

const PROVIDER_CALLS_AT_ONCE = 32;
const STATUS_WRITES_AT_ONCE = 16;

interface PodControllerOptions {
  readonly api: ApiClient;
  readonly provider: Provider;
  readonly nodeName: string;
  readonly node: () => PodInput["node"];
  readonly apiAddressForPods: HostPort | undefined;
  readonly network?: NetworkSetup;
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
  readonly table: PodTable;
  readonly objects: ObjectCache<TrackedPod>;
  readonly toProvider: WorkQueue<TrackedPod>;
  readonly toApi: WorkQueue<TrackedPod>;
  private readonly services: ServiceLinks;
  private readonly network: NodeNetwork | undefined;
  private readonly events: EventRecorder;
  /** Until the API server has listed our pods, every pod of the provider would look like an orphan. */
  private listed = false;
  private lastChangeMs = 0;

  constructor(private readonly options: PodControllerOptions) {
    const { api, provider, nodeName, node, mayAct, log, signal } = options;
    const warn = this.warn.bind(this);
    this.table = new PodTable({
      onChanged: (tracked) => this.sync(tracked),
      onGone: (tracked) => {
        this.network?.sync(tracked);
        this.toProvider.add(tracked);
      },
      onEvent: (pod, event) => this.events.record(pod, event),
      log,
    });
    this.services = new ServiceLinks(options.apiAddressForPods);
    this.objects = new ObjectCache(api, (tracked) => this.toProvider.add(tracked), signal);
    this.network =
      options.network &&
      new NodeNetwork(options.network, {
        ...{ api, log, signal, warn },
        mayAct: () => this.listed && mayAct(),
        find: (uid) => this.table.get(uid),
        onChanged: (tracked) => this.sync(tracked),
        onAllChanged: () => this.onNetworkChanged(),
      });
    const driver = new PodDriver({
      provider,
      inputs: new PodInputs({
        api,
        node,
        objects: this.objects,
        services: this.services,
        network: this.network,
        warn,
        runsEphemeral: () => provider.capabilities.supports.includes("ephemeralContainers"),
      }),
      tolerations: new OutageTolerations({
        api,
        onPatched: (tracked, pod) => this.table.observe(tracked, pod),
        onRefused: (tracked, message) => {
          log.warn(tracked.fields, message);
          warn(tracked, "FailedToTolerate", message);
        },
      }),
      onVerdict: (tracked, status) => this.onVerdict(tracked, status),
      onRemoved: (tracked) => this.table.remove(tracked),
      driveAfter: (tracked, delayMs) => this.toProvider.addAfter(tracked, delayMs),
    });
    const warnOf = (what: string) => (tracked: TrackedPod, error: unknown) => {
      if (!signal.aborted) log.warn({ ...tracked.fields, error: messageOf(error) }, `cannot ${what}; will try again`);
    };
    this.toProvider = new WorkQueue({
      concurrency: PROVIDER_CALLS_AT_ONCE,
      work: (tracked) => driver.drive(tracked),
      mayWork: () => this.listed && this.services.loaded && this.network?.isLoaded !== false && mayAct(),
      onError: (tracked, error) => {
        warnOf("pass a pod to the backend")(tracked, error);
        if (error instanceof ProviderError) this.warn(tracked, "FailedSync", error.message);
      },
    });
    this.toApi = new WorkQueue({
      concurrency: STATUS_WRITES_AT_ONCE,
      work: async (tracked) => {
        const delayMs = publishDelayMs(tracked, Date.now());
        if (delayMs > 0) this.toApi.addAfter(tracked, delayMs);
        else await publish(api, tracked, (pod) => this.table.observe(tracked, pod));
      },
      mayWork: mayAct,
      onError: warnOf("write a pod's status"),
    });
    const lastBusyMs = (): number => (this.toApi.depth > 0 ? Date.now() : this.lastChangeMs);
    this.events = new EventRecorder({ api, nodeName, lastBusyMs, onDropped: options.onEventDropped, log, signal });
  }

  async start(): Promise<void> {
    const { api, provider, nodeName, log, signal } = this.options;
    await this.network?.start();
    signal.addEventListener(
      "abort",
      provider.watch((change) => this.table.onWatchEvent(change)),
    );
    this.services.watch(api, (affects) => this.onServicesChanged(affects), log, signal);
    listWatch<Pod>(
      api,
      { path: "/api/v1/pods", fieldSelector: `spec.nodeName=${nodeName}` },
      {
        listed: (pods) => {
          this.table.onListed(pods);
          this.listed = true;
          this.resume();
        },
        changed: (pod) => this.table.onPod(pod),
        deleted: (pod) => this.table.onDeleted(pod),
        failed: (error) => log.warn({ error: messageOf(error) }, "cannot watch pods"),
      },
      signal,
    );
  }

  /** Whether the pod may yet be offered to the provider. Only the Lease's holder can rule that out. */
  awaits(uid: string): boolean {
    return !this.listed || !this.options.mayAct() || this.table.isUnsettled(uid);
  }

  resume(): void {
    this.toProvider.resume();
    this.toApi.resume();
    this.network?.resume();
  }

  private sync(tracked: TrackedPod): void {
    this.lastChangeMs = Date.now();
    this.network?.sync(tracked);
    this.toApi.add(tracked);
    this.toProvider.add(tracked);
  }

  /** Variables are read when a container starts. Other pods are spared, since an update can cost a remote write. */
  private onServicesChanged(affects: (pod: Pod) => boolean): void {
    for (const tracked of this.table.all()) {
      if (tracked.pod && affects(tracked.pod) && tracked.mayStartContainers) this.toProvider.add(tracked);
    }
    this.resume();
  }

  private onNetworkChanged(): void {
    for (const tracked of this.table.all()) if (!tracked.ended) this.toProvider.add(tracked);
    this.resume();
  }

  private onVerdict(tracked: TrackedPod, status: PodStatus): void {
    const { reason, message = "", phase } = status;
    if (tracked.verdict?.phase === phase && tracked.verdict?.message === status.message) return;
    tracked.verdict = status;
    if (reason && message !== tracked.pod?.status?.message) this.warn(tracked, reason, message);
    this.toApi.add(tracked);
    this.network?.sync(tracked);
    if (tracked.ended) this.toProvider.add(tracked);
  }

  private warn({ pod, uid }: TrackedPod, reason: string, message: string): void {
    if (pod) this.events.record(pod, { uid, atMs: Date.now(), type: "Warning", reason, message });
  }
}
