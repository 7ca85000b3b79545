import { messageOf, type Pod, type PodNetwork, type Provider, SetupError } from "@podferry/core";
import { GatewayServer, type PodLink, type ServedToGateway } from "@podferry/network/gateway-server";
import { derivedKey } from "@podferry/network/link";
import { egressOf } from "@podferry/network/policy";
import { WorkQueue } from "@podferry/provider-kit";
import { type HostPort, joinHostPort, splitHostPort } from "@podferry/system/host-port";
import type { MirrorContext } from "../api/mirror.ts";
import type { NetworkConfig } from "../config.ts";
import type { TrackedPod } from "../pods/tracked-pod.ts";
import { wasTaken } from "../pods/verdicts.ts";
import type { ClusterDns } from "./cluster-dns.ts";
import { ClusterView } from "./cluster-view.ts";
import { boundUidOf } from "./gateway-plan.ts";
import { gatewayPod } from "./gateway-pod.ts";
import { GatewayPool } from "./gateway-pool.ts";
import { type RemotePod, Routing } from "./routing.ts";
import { CLUSTER_NETWORK_ANNOTATION } from "./shown-address.ts";

const LINKS_AT_ONCE = 16;
/** A pod that has waited this long for a gateway is told why. */
const PATIENCE_MS = 20_000;
const RELINK_MS = 250;

export interface NetworkSetup {
  readonly config: NetworkConfig;
  readonly nodeName: string;
  /** Labels the gateways. */
  readonly group: string;
  /** Where gateways reach this machine, unless the config says. */
  readonly host: string;
  readonly nodeKey: string;
  readonly dns: ClusterDns;
  readonly connectNetwork: NonNullable<Provider["connectNetwork"]>;
}

export interface NetworkHooks extends MirrorContext {
  /** Whether the node knows all of its pods, and may act on them. */
  readonly mayAct: () => boolean;
  readonly find: (uid: string) => TrackedPod | undefined;
  /** Its input or its status has changed. */
  readonly onChanged: (tracked: TrackedPod) => void;
  /** Every pod's input may have. */
  readonly onAllChanged: () => void;
  readonly warn: (tracked: TrackedPod, reason: string, message: string) => void;
}

interface Linked extends PodLink {
  readonly gateway: string;
}

/** A pod that an earlier release or config started has no router, and keeps the address that it has. */
function joinsCluster(pod: Pod): boolean {
  const asked = pod.metadata.annotations?.[CLUSTER_NETWORK_ANNOTATION];
  return !pod.spec.hostNetwork && asked !== "false" && (asked === "true" || !wasTaken(pod));
}

/** Gives each running pod a gateway, and keeps the two linked. */
export class NodeNetwork {
  readonly server: GatewayServer;
  readonly #view: ClusterView;
  readonly #routing: Routing;
  readonly #queue: WorkQueue<TrackedPod>;
  #pool: GatewayPool | undefined;
  readonly #links = new Map<string, Linked>();
  readonly #uidAt = new Map<string, string>();
  /** Since when each has run without a gateway. */
  readonly #waiting = new Map<TrackedPod, number>();
  /** Those that got a gateway before they had left the queue. */
  readonly #early = new Set<TrackedPod>();

  constructor(
    private readonly setup: NetworkSetup,
    private readonly hooks: NetworkHooks,
  ) {
    const { log, signal, warn } = hooks;
    this.#view = new ClusterView(hooks, hooks.onAllChanged);
    this.#routing = new Routing({
      view: this.#view,
      cidrs: () => [...this.#cidrs, setup.dns.nameserver],
      remotePodAt: (address) => this.#remotePod(this.#uidAt.get(address), address),
    });
    this.server = new GatewayServer({
      nodeKey: setup.nodeKey,
      servedTo: (name) => this.#servedTo(name),
      onChange: (name) => this.#onGateway(this.#pool?.named(name)),
    });
    this.#queue = new WorkQueue({
      concurrency: LINKS_AT_ONCE,
      work: (tracked) => this.#follow(tracked),
      mayWork: () => this.isLoaded && hooks.mayAct() && !signal.aborted,
      onError: (tracked, error) => {
        if (signal.aborted || !this.#isWanted(tracked)) return;
        log.debug({ ...tracked.fields, error: messageOf(error) }, "cannot link a pod to its gateway");
        warn(tracked, "NetworkNotReady", `cannot link the pod to the cluster's network: ${messageOf(error)}`);
      },
    });
    signal.addEventListener("abort", () => this.server.close());
  }

  get isLoaded(): boolean {
    return this.#view.isLoaded && this.#pool?.isLoaded === true;
  }

  get pool(): GatewayPool {
    return this.#pool as GatewayPool;
  }

  async start(): Promise<void> {
    const { config, nodeName, group, host } = this.setup;
    const port = await this.server.listen(splitHostPort(config.listen) as HostPort).catch((error) => {
      throw new SetupError(
        `cannot listen for gateways on ${config.listen}: ${messageOf(error)}`,
        "set node.network.listen to a free port",
      );
    });
    this.#pool = new GatewayPool({
      ...{ ...this.hooks, namespace: config.namespace, nodeName, group },
      template: gatewayPod(config, nodeName, group, config.address ?? joinHostPort({ host, port })),
      demand: () => ({
        unbound: config.spares + this.#waiting.size,
        isWanted: (uid) => this.#isWanted(this.hooks.find(uid)),
      }),
      isConnected: (name) => this.server.isConnected(name),
      onListed: this.hooks.onAllChanged,
      onChange: (gateway) => this.#onGateway(gateway),
    });
  }

  resume(): void {
    this.#queue.resume();
    this.#pool?.reconcile();
  }

  /** Call it at each change of the pod, and when it is gone. */
  sync(tracked: TrackedPod): void {
    if (!tracked.address && tracked.pod && !tracked.ended && joinsCluster(tracked.pod))
      tracked.address = { wasLinked: false };
    if (tracked.address) this.#queue.add(tracked);
  }

  /** A few new pods get their address at once, so that their start waits for nothing. */
  async inputFor(tracked: TrackedPod, pod: Pod): Promise<PodNetwork | undefined> {
    if (pod.spec.hostNetwork) return undefined;
    const egress = egressOf(this.#view.policiesOf(pod), pod);
    if (!tracked.address) return { refusedCidrs: this.#cidrs, egress };
    if (!tracked.accepted && !this.pool.of(tracked.uid) && this.#early.size < this.setup.config.spares) {
      this.#early.add(tracked);
      if (!(await this.pool.bind(pod).catch(() => undefined))) this.#early.delete(tracked);
    }
    const ip = this.pool.of(tracked.uid)?.status?.podIP;
    return { cluster: { ip, key: this.#keyOf(tracked.uid), cidrs: this.#cidrs, ...this.setup.dns }, egress };
  }

  get #cidrs(): readonly string[] {
    return this.setup.config.cidrs ?? this.#view.cidrs;
  }

  #keyOf(uid: string): string {
    return derivedKey(this.setup.nodeKey, `pod ${uid}`);
  }

  /** A pod that is gone from the API server keeps its address while it stops. */
  #isWanted(tracked: TrackedPod | undefined): boolean {
    return tracked?.address !== undefined && !tracked.ended && (tracked.accepted || !tracked.gone);
  }

  #remotePod(uid: string | undefined, ip: string | undefined): RemotePod | undefined {
    const pod = this.hooks.find(uid ?? "")?.pod;
    if (!uid || !pod || !ip || this.pool.of(uid)?.status?.podIP !== ip) return undefined;
    return { pod, ip, key: this.#keyOf(uid), peerAddress: this.#links.get(uid)?.peerAddress };
  }

  #servedTo(name: string): ServedToGateway {
    const own = (): RemotePod => {
      const gateway = this.pool.named(name);
      const remote = gateway && this.#remotePod(boundUidOf(gateway), gateway.status?.podIP);
      if (!remote) throw new Error("this gateway serves no pod");
      return remote;
    };
    return {
      route: (destination) => this.#routing.route(own(), destination),
      admits: (caller) => this.#routing.admits(own(), caller),
    };
  }

  #onGateway(gateway: Pod | undefined): void {
    if (!gateway) return;
    const [uid, ip = ""] = [boundUidOf(gateway), gateway.status?.podIP];
    this.#view.noteInUse(ip);
    if (uid && this.pool.of(uid) === gateway) this.#uidAt.set(ip, uid);
    else if (this.#uidAt.get(ip) === uid) this.#uidAt.delete(ip);
    const tracked = this.hooks.find(uid ?? "");
    if (tracked) this.sync(tracked);
    // One more spare serves the pod that has waited longest.
    const next = !uid && [...this.#waiting.keys()].find((each) => !this.#queue.isRunning(each));
    if (next) this.#queue.add(next);
  }

  async #follow(tracked: TrackedPod): Promise<void> {
    const { uid, pod, report } = tracked;
    const isWanted = this.#isWanted(tracked);
    // Only an engine sets hostIP, so the pod has left the queue.
    const hasBegun = isWanted && report?.status.hostIP !== undefined;
    if (hasBegun || !isWanted) this.#early.delete(tracked);
    else if (this.pool.of(uid)) this.#early.add(tracked);
    const gateway = isWanted
      ? (this.pool.of(uid) ?? (hasBegun && pod ? await this.pool.bind(pod) : undefined))
      : undefined;
    this.#noteWaiting(tracked, hasBegun && !gateway);
    if (!isWanted && this.pool.of(uid)) this.pool.reconcile();
    if (this.#links.get(uid)?.gateway !== gateway?.metadata.name) this.#links.get(uid)?.close();
    if (!gateway) return;
    this.#show(tracked, { ip: gateway.status?.podIP });
    if (this.#links.has(uid) || !report?.status.podIP) return;
    const { name } = gateway.metadata;
    // It calls again by itself, and that brings us back.
    if (!this.server.isConnected(name)) return;
    const link = {
      ...(await this.server.link(name, await this.setup.connectNetwork(uid), this.#keyOf(uid))),
      gateway: name,
    };
    this.#links.set(uid, link);
    this.#show(tracked, { wasLinked: true });
    void link.closed.then(() => {
      this.#links.delete(uid);
      this.#queue.addAfter(tracked, RELINK_MS);
    });
  }

  #noteWaiting(tracked: TrackedPod, isWaiting: boolean): void {
    const sinceMs = this.#waiting.get(tracked);
    if (isWaiting === (sinceMs === undefined)) this.pool.reconcile();
    if (!isWaiting) {
      // Another spare may have come while this pod took its own.
      const next = this.#waiting.delete(tracked) && this.#waiting.keys().next().value;
      if (next) this.#queue.add(next);
      return;
    }
    this.#waiting.set(tracked, sinceMs ?? Date.now());
    if (Date.now() - (sinceMs ?? Date.now()) >= PATIENCE_MS)
      this.hooks.warn(tracked, "NetworkNotReady", this.pool.trouble);
    this.#queue.addAfter(tracked, PATIENCE_MS);
  }

  #show(tracked: TrackedPod, change: Partial<NonNullable<TrackedPod["address"]>>): void {
    const before = tracked.address;
    const after = { wasLinked: false, ...before, ...change };
    if (after.ip === before?.ip && after.wasLinked === before?.wasLinked) return;
    tracked.address = after;
    this.hooks.onChanged(tracked);
  }
}
