import { messageOf, type ObjectMeta, type Pod } from "@podferry/core";
import { WorkQueue } from "@podferry/provider-kit";
import { pause } from "@podferry/system/waiting";
import { ignoring } from "../api/api-error.ts";
import { listWatch, slim } from "../api/list-watch.ts";
import type { MirrorContext } from "../api/mirror.ts";
import { NODES, pathIn } from "../api/paths.ts";
import { boundUidOf, type GatewayDemand, isLive, planGateways, troubleOf } from "./gateway-plan.ts";
import { GATEWAY_LABEL, type gatewayPod, POD_ANNOTATION, POD_UID_ANNOTATION } from "./gateway-pod.ts";

const CALLS_AT_ONCE = 16;
/** Each round looks at every gateway, so changes that come together share one. */
const ROUND_DELAY_MS = 300;
const FAILURE_PAUSE_MS = 5000;

interface GatewayPoolOptions extends MirrorContext {
  readonly namespace: string;
  readonly nodeName: string;
  readonly group: string;
  readonly template: ReturnType<typeof gatewayPod>;
  readonly demand: () => Omit<GatewayDemand, "template">;
  readonly mayAct: () => boolean;
  readonly isConnected: (name: string) => boolean;
  readonly onListed: () => void;
  readonly onChange: (gateway: Pod) => void;
}

/** The gateway pods of one node. Which pod has which is written on the gateway, and so outlives the daemon. */
export class GatewayPool {
  isLoaded = false;
  readonly #byName = new Map<string, Pod>();
  readonly #byPod = new Map<string, string>();
  readonly #busy = new Set<string>();
  readonly #rounds: WorkQueue<true>;
  #pausedUntilMs = 0;
  #problem: string | undefined;

  constructor(private readonly options: GatewayPoolOptions) {
    const { api, namespace, group, mayAct, log, signal } = options;
    this.#rounds = new WorkQueue({
      concurrency: 1,
      work: () => this.#reconcile(),
      mayWork: () => this.isLoaded && mayAct() && !signal.aborted,
      onError: (_, error) => {
        this.#pausedUntilMs = Date.now() + FAILURE_PAUSE_MS;
        if (messageOf(error) !== this.#problem && !signal.aborted)
          log.warn({ error: messageOf(error) }, "cannot keep the gateway pods");
        this.#problem = messageOf(error);
      },
    });
    const handler = {
      listed: (gateways: readonly Pod[]) => {
        const names = new Set(gateways.map(({ metadata }) => metadata.name));
        for (const [name, gateway] of this.#byName) if (!names.has(name)) this.#forget(gateway);
        this.isLoaded = true;
        for (const gateway of gateways) this.#observe(gateway);
        options.onListed();
        this.reconcile();
      },
      changed: (gateway: Pod) => this.#observe(gateway),
      deleted: (gateway: Pod) => this.#forget(gateway),
      failed: (error: unknown) => log.warn({ error: messageOf(error) }, "cannot watch the gateway pods"),
    };
    listWatch<Pod>(
      api,
      { path: pathIn(namespace, "pods"), fieldSelector: "", labelSelector: `${GATEWAY_LABEL}=${group}` },
      handler,
      signal,
    );
  }

  /** Why a pod may be left without a gateway. */
  get trouble(): string {
    const spare = this.#spares()[0];
    return this.#problem
      ? `cannot make a gateway: ${this.#problem}`
      : spare
        ? troubleOf(spare)
        : "no gateway has been made";
  }

  named(name: string): Pod | undefined {
    return this.#byName.get(name);
  }

  of(uid: string): Pod | undefined {
    return this.#byName.get(this.#byPod.get(uid) ?? "");
  }

  /** Nothing if no spare is ready. */
  async bind({ metadata: pod }: Pod): Promise<Pod | undefined> {
    const { api, namespace, isConnected } = this.options;
    const spare = this.#spares().find(
      ({ metadata: { name }, status }) => status?.podIP && isConnected(name) && !this.#busy.has(name),
    );
    if (!spare) return undefined;
    const { name } = spare.metadata;
    const annotations = { [POD_UID_ANNOTATION]: pod.uid, [POD_ANNOTATION]: `${pod.namespace}/${pod.name}` };
    this.#busy.add(name);
    try {
      this.#observe(
        slim(await api.patch<Pod>(pathIn(namespace, "pods", name), "merge", { metadata: { annotations } })),
      );
      return this.of(pod.uid);
    } finally {
      this.#busy.delete(name);
    }
  }

  reconcile(): void {
    this.#rounds.add(true);
  }

  async removeAll(): Promise<void> {
    await this.#rounds.stop();
    await Promise.all([...this.#byName.values()].map((gateway) => this.#remove(gateway)));
  }

  #spares(): Pod[] {
    return [...this.#byName.values()].filter((gateway) => isLive(gateway) && boundUidOf(gateway) === undefined);
  }

  /** A watch and the reply to a write overtake each other. */
  #observe(gateway: Pod): void {
    const { name, resourceVersion } = gateway.metadata;
    if (Number(resourceVersion) <= Number(this.#byName.get(name)?.metadata.resourceVersion)) return;
    this.#byName.set(name, gateway);
    this.#changed(gateway, isLive(gateway));
  }

  #forget(gateway: Pod): void {
    this.#byName.delete(gateway.metadata.name);
    this.#changed(gateway, false);
  }

  #changed(gateway: Pod, serves: boolean): void {
    const [uid = "", { name }] = [boundUidOf(gateway), gateway.metadata];
    if (uid && serves) this.#byPod.set(uid, name);
    else if (this.#byPod.get(uid) === name) this.#byPod.delete(uid);
    this.options.onChange(gateway);
    this.reconcile();
  }

  async #reconcile(): Promise<void> {
    const { api, namespace, nodeName, template, demand, signal } = this.options;
    await pause(Math.max(ROUND_DELAY_MS, this.#pausedUntilMs - Date.now()), signal);
    if (signal.aborted) return;
    const plan = planGateways([...this.#byName.values()], { ...demand(), template });
    const remove = plan.remove.filter(({ metadata }) => !this.#busy.has(metadata.name));
    await Promise.all(remove.slice(0, CALLS_AT_ONCE).map((gateway) => this.#remove(gateway)));
    // A kubelet that refuses one gateway would refuse the next, so that waits.
    const refused = remove.find(({ status }) => status?.phase === "Failed");
    if (refused) throw new Error(troubleOf(refused));
    if (plan.create === 0) return;
    // So that they go when the Node is retired.
    const node = await api.get<{ metadata: ObjectMeta }>(`${NODES}/${nodeName}`).catch(ignoring(404));
    const ownerReferences = node && [{ apiVersion: "v1", kind: "Node", name: nodeName, uid: node.metadata.uid }];
    const create = async (): Promise<void> =>
      this.#observe(
        slim(
          await api.post<Pod>(pathIn(namespace, "pods"), {
            ...template,
            metadata: { ...template.metadata, ownerReferences },
          }),
        ),
      );
    const outcomes = await Promise.allSettled(Array.from({ length: Math.min(plan.create, CALLS_AT_ONCE) }, create));
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
    this.#problem = undefined;
  }

  async #remove(gateway: Pod): Promise<void> {
    const { name } = gateway.metadata;
    // Or a pod could be given it meanwhile.
    this.#busy.add(name);
    try {
      const gone = await this.options.api.delete(pathIn(this.options.namespace, "pods", name), {}).catch(ignoring(404));
      if (gone && this.#byName.has(name)) this.#observe(slim(gone as Pod));
      else this.#forget(gateway);
    } finally {
      this.#busy.delete(name);
    }
  }
}
