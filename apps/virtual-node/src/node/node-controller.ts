import { type Logger, messageOf, type Provider, type ResourceList } from "@podferry/core";
import { WorkQueue } from "@podferry/provider-kit";
import { repeat } from "@podferry/system/repeat";
import { hasStatus, ignoring } from "../api/api-error.ts";
import type { ApiClient } from "../api/client.ts";
import { listWatch, named, single } from "../api/list-watch.ts";
import { NODES } from "../api/paths.ts";
import type { NodeLease } from "./lease.ts";
import { capacityOf, conditionsOf, desiredNode, desiredStatus, type Node, type NodeFacts } from "./node-object.ts";

const HEALTH_INTERVAL_MS = 5000;
const CAPACITY_INTERVAL_MS = 60_000;
/** The Lease is the heartbeat. As with a kubelet, an unchanged status is written this seldom. */
const STATUS_INTERVAL_MS = 300_000;
/** A Node that appears with a wrong capacity gets pods that do not fit, but a silent backend must not hold us up. */
const FIRST_CAPACITY_WAIT_MS = 5000;

interface NodeControllerOptions {
  readonly api: ApiClient;
  readonly provider: Provider;
  readonly lease: NodeLease;
  readonly identity: Pick<NodeFacts, "config" | "backendName" | "address">;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

/** Registers the Node, keeps it true, and brings it back if it is deleted. */
export class NodeController {
  private facts: NodeFacts;
  private node: Node | undefined;
  private readonly queue: WorkQueue<"node">;

  constructor(private readonly options: NodeControllerOptions) {
    this.facts = { ...options.identity, port: 0, health: { reachable: true }, backendCapacity: undefined };
    this.queue = new WorkQueue({
      concurrency: 1,
      work: () => this.write(),
      mayWork: () => options.lease.held,
      onError: (_, error) => {
        if (!hasStatus(error, 409)) options.log.warn({ error: messageOf(error) }, "cannot update the Node");
      },
    });
  }

  get allocatable(): ResourceList {
    return capacityOf(this.facts, this.node);
  }

  get backendReachable(): boolean {
    return this.facts.health.reachable;
  }

  /** Resolves when the backend has told its capacity, or has had its chance. */
  watchBackend(): Promise<void> {
    const { provider, log, signal } = this.options;
    const onError = (error: unknown): void => log.debug({ error: messageOf(error) }, "cannot ask the backend");
    const askHealth = async (): Promise<number> => {
      const health = await provider.health();
      if (health.reachable !== this.backendReachable) log.warn({ ...health }, "the backend's reachability changed");
      this.learn({ health });
      return HEALTH_INTERVAL_MS;
    };
    void repeat(askHealth, onError, signal);
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, FIRST_CAPACITY_WAIT_MS).unref();
      const askCapacity = async (): Promise<number> => {
        try {
          const backendCapacity = await provider.capacity();
          // An empty answer is "cannot tell", which must not replace what an earlier one told.
          if (Object.keys(backendCapacity).length === 0 && !(await provider.health()).reachable) {
            return HEALTH_INTERVAL_MS;
          }
          this.learn({ backendCapacity, machines: provider.machines?.() });
          return CAPACITY_INTERVAL_MS;
        } finally {
          clearTimeout(timer);
          resolve();
        }
      };
      void repeat(askCapacity, onError, signal);
    });
  }

  /** Rejects if the Node cannot be written now. Otherwise it is kept from here on. */
  async register(port: number): Promise<void> {
    const { api, identity, log, signal } = this.options;
    this.facts = { ...this.facts, port };
    await this.write();
    const seen = (node: Node | undefined): void => {
      if (node === undefined || !this.showsOurConditions(node)) this.queue.add("node");
    };
    const failed = (error: unknown): void => log.warn({ error: messageOf(error) }, "cannot watch the Node");
    listWatch(api, named(NODES, identity.config.name), single(seen, failed), signal);
  }

  resume(): void {
    this.queue.resume();
  }

  private learn(news: Partial<NodeFacts>): void {
    const facts = { ...this.facts, ...news };
    const changed = JSON.stringify(facts) !== JSON.stringify(this.facts);
    this.facts = facts;
    if (changed && this.node) this.queue.add("node");
  }

  private showsOurConditions(node: Node): boolean {
    return conditionsOf(this.facts).every(({ type, status }) =>
      node.status?.conditions?.some((shown) => shown.type === type && shown.status === status),
    );
  }

  private async write(): Promise<void> {
    const { api, identity, lease, log } = this.options;
    const path = `${NODES}/${identity.config.name}`;
    const current = await api.get<Node>(path).catch(ignoring(404));
    const facts = this.facts;
    const status = desiredStatus(facts, current ?? this.node, Date.now());
    if (current) {
      const { metadata } = await api.patch<Node>(path, "merge", desiredNode(facts, current));
      const dropped = Object.fromEntries(Object.keys(current.status?.capacity ?? {}).map((name) => [name, null]));
      const capacity = { ...dropped, ...status.capacity };
      this.node = await api.patch<Node>(`${path}/status`, "merge", {
        metadata: { resourceVersion: metadata.resourceVersion },
        status: { ...status, capacity, allocatable: capacity },
      });
    } else {
      this.node = await api.post<Node>(NODES, { ...desiredNode(facts, undefined), status });
      log.info({ node: identity.config.name }, "registered the Node");
    }
    lease.nodeUid = this.node.metadata.uid;
    if (facts !== this.facts && JSON.stringify(facts) !== JSON.stringify(this.facts)) this.queue.add("node");
    this.queue.addAfter("node", STATUS_INTERVAL_MS);
  }
}
