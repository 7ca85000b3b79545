import type {
  Admission,
  BackendContext,
  ContainerRuntime,
  CreateResult,
  Pod,
  PodInput,
  Provider,
} from "@podferry/core";
import { messageOf, ProviderError } from "@podferry/core";
import { admit, withEngineFeatures } from "@podferry/core/admission";
import { type Host, hostIpOf, ImagePuller, PodWorker } from "@podferry/core/driver";
import type { JournalEntry, Snapshot } from "@podferry/core/lifecycle";
import { initialState, planOf, replay, revisionOf, unsupportedField } from "@podferry/core/lifecycle";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import { pause } from "@podferry/system/waiting";
import { podAccess } from "./pod-access.ts";
import { damaged } from "./state/format.ts";
import { openPodStore, type PodStore, type StoredPod } from "./state/pod-store.ts";
import { StatusCache } from "./status-cache.ts";

interface EngineHost extends Host {
  readonly store: PodStore<JournalEntry>;
  readonly statuses: StatusCache;
}

const ORPHAN_RETRY_MS = 5000;

/** The pods of one state directory. Calls for one UID take turns. */
class Pods {
  readonly workers = new Map<string, PodWorker>();
  readonly #turns = new KeyedQueue();
  readonly #admissions = new KeyedQueue();
  /** Admitted, and not yet stored. */
  readonly #arriving = new Set<Pod>();
  readonly #closing = new AbortController();

  constructor(private readonly host: EngineHost) {}

  async adopt(stored: readonly StoredPod<JournalEntry>[]): Promise<void> {
    const { store } = this.host;
    for (const { uid, entries } of stored) {
      const snapshot = replay(entries);
      if (snapshot?.plan.uid !== uid) throw damaged(store.dirOf(uid), "its journal does not begin with this pod");
      const input = await store.readInput(uid);
      if (!input && entries.length === 1 && snapshot.state.sandbox.stage === "absent") await store.discard(uid);
      else this.workers.set(uid, new PodWorker(this.host, snapshot, input, entries.length));
    }
    for (const worker of this.workers.values()) {
      worker.begin({ adopted: true });
      // Without its definition nothing of the pod could be started or probed again.
      if (!worker.files.input) worker.delete(0).catch(() => {});
    }
  }

  async removeOrphans(): Promise<void> {
    const { runtime, context } = this.host;
    const { signal } = this.#closing;
    while (!signal.aborted) {
      try {
        for (const uid of (await runtime.listPods?.()) ?? []) {
          await this.#turns.run(uid, async () =>
            this.workers.has(uid) || signal.aborted ? undefined : runtime.removePod(uid),
          );
        }
        return;
      } catch (error) {
        if (!signal.aborted) context.log.warn({ error: messageOf(error) }, "cannot remove orphans yet");
        await pause(ORPHAN_RETRY_MS, signal);
      }
    }
  }

  create(input: PodInput): Promise<CreateResult> {
    const { pod } = input;
    const { uid } = pod.metadata;
    return this.#inTurn(uid, async (known) => {
      if (known) return { outcome: "accepted" };
      if (await this.host.store.hasTombstone(uid)) return { outcome: "deleted" };
      try {
        const { refusals, warnings } = await this.#admit(pod);
        if (refusals.length > 0) return { outcome: "refused", refusals };
        const plan = planOf(pod, this.host.context.settings);
        const snapshot: Snapshot = {
          type: "snapshot",
          plan,
          state: initialState(plan, revisionOf(pod, hostIpOf(input)), pod.status, Date.now()),
        };
        await this.host.store.create(uid, input, [snapshot]);
        const worker = new PodWorker(this.host, snapshot, input, 1);
        this.workers.set(uid, worker);
        for (const finding of warnings) worker.announce(unsupportedField(finding));
        worker.begin({ adopted: false });
        return { outcome: "accepted" };
      } finally {
        this.#arriving.delete(pod);
      }
    });
  }

  update(input: PodInput): Promise<void> {
    return this.#inTurn(input.pod.metadata.uid, async (worker) => worker?.update(input));
  }

  delete(uid: string, gracePeriodSeconds: number | undefined): Promise<void> {
    return this.#inTurn(uid, (worker) => worker?.delete(gracePeriodSeconds) ?? this.host.store.addTombstone(uid));
  }

  forget(uid: string): Promise<void> {
    const { runtime, store, statuses } = this.host;
    return this.#inTurn(uid, async (worker) => {
      if (!worker) return;
      if (worker.state.finishedAtMs === undefined)
        throw new ProviderError("bad-request", `pod ${uid} has not ended; delete it first`);
      await worker.close();
      await runtime.removePod(uid);
      await worker.files.discard();
      await store.remove(uid);
      this.workers.delete(uid);
      statuses.forget(uid);
    });
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#turns.idle();
    this.host.puller?.close();
    await Promise.all([...this.workers.values()].map((worker) => worker.close()));
    await this.host.runtime.close?.();
  }

  async #inTurn<T>(uid: string, work: (worker: PodWorker | undefined) => Promise<T>): Promise<T> {
    if (this.#closing.signal.aborted) throw new ProviderError("unavailable", "podferry is shutting down");
    return this.#turns.run(uid, () => work(this.workers.get(uid)));
  }

  async #admit(pod: Pod): Promise<Admission> {
    const runtime = this.host.runtime.forPod?.(pod) ?? this.host.runtime;
    const declared = admit(pod, withEngineFeatures(runtime.capabilities), this.host.context.settings);
    if (declared.refusals.length > 0 || !runtime.admit) return declared;
    return this.#admissions.run("", async () => {
      const live = [...this.workers.values()].flatMap(({ state, files: { input } }) =>
        input && state.finishedAtMs === undefined ? [input.pod] : [],
      );
      const { refusals = [], warnings = [] } = (await runtime.admit?.(pod, [...live, ...this.#arriving])) ?? {};
      if (refusals.length === 0) this.#arriving.add(pod);
      return { refusals, warnings: [...declared.warnings, ...warnings] };
    });
  }
}

export async function createEngineProvider(
  runtime: ContainerRuntime,
  context: BackendContext,
  durable: boolean,
): Promise<Provider> {
  const store = await openPodStore<JournalEntry>(context.stateDir, durable);
  const puller = runtime.images && new ImagePuller(runtime.images, context.settings);
  const host: EngineHost = { runtime, context, store, statuses: new StatusCache(), puller };
  const pods = new Pods(host);
  await pods.adopt(await store.load());
  void pods.removeOrphans();
  return {
    capabilities: withEngineFeatures(runtime.capabilities),
    create: (input) => pods.create(input),
    update: (input) => pods.update(input),
    delete: (uid, options) => pods.delete(uid, options?.gracePeriodSeconds),
    forget: (uid) => pods.forget(uid),
    watch: (listener) => host.statuses.watch(listener),
    ...podAccess(host, pods.workers),
    capacity: async () => (await runtime.capacity?.()) ?? {},
    health: async () =>
      (await runtime
        .health?.()
        .catch((error: unknown) => ({ reachable: false, cause: messageOf(error) }) as const)) ?? { reachable: true },
    close: () => pods.close(),
  };
}
