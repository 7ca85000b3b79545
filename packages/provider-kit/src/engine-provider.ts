import type { Admission, BackendContext, ContainerRuntime, ImageStore, Pod, PodInput, Provider } from "@podferry/core";
import { messageOf } from "@podferry/core";
import { admit, withEngineFeatures } from "@podferry/core/admission";
import { hostIpOf, ImagePuller, PodFiles, PodWorker } from "@podferry/core/driver";
import type { JournalEntry, Snapshot } from "@podferry/core/lifecycle";
import { initialState, planOf, replay, revisionOf, unsupportedField } from "@podferry/core/lifecycle";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import { pause } from "@podferry/system/waiting";
import { podAccess } from "./pod-access.ts";
import { PodRegistry } from "./pod-registry.ts";
import { damaged } from "./state/format.ts";

const ORPHAN_RETRY_MS = 5000;
const AWAITED_RETRY_MS = 250;

export async function createEngineProvider(
  runtime: ContainerRuntime,
  context: BackendContext,
  durable: boolean,
): Promise<Provider> {
  const registry = await PodRegistry.open<JournalEntry, PodWorker>(context.stateDir, { durable, log: context.log });
  const { store, statuses, pods } = registry;
  const puller = runtime.images && new ImagePuller(runtime.images, context.settings);
  const pullerOf = (images: ImageStore): ImagePuller =>
    puller && images === runtime.images ? puller : new ImagePuller(images, context.settings);
  const host = { runtime, context, store, statuses, pullerOf };
  const admissions = new KeyedQueue();
  /** Admitted by a create that has not returned. */
  const arriving = new Set<Pod>();
  const closing = new AbortController();

  async function admitBesideOthers(pod: Pod, arrives = true): Promise<Admission> {
    const podsRuntime = runtime.forPod?.(pod) ?? runtime;
    const declared = admit(pod, withEngineFeatures(podsRuntime.capabilities), context.settings);
    if (declared.refusals.length > 0 || !podsRuntime.admit) return declared;
    return admissions.run("", async () => {
      const others = [
        ...[...pods.values()].flatMap(({ hasEnded, files: { input } }) => (input && !hasEnded ? [input.pod] : [])),
        ...[...arriving].filter(({ metadata }) => !pods.has(metadata.uid)),
      ];
      const { refusals = [], warnings = [] } = (await podsRuntime.admit?.(pod, others)) ?? {};
      if (refusals.length === 0 && arrives) arriving.add(pod);
      return { refusals, warnings: [...declared.warnings, ...warnings] };
    });
  }

  async function start(input: PodInput): Promise<PodWorker | Admission> {
    const { pod } = input;
    const admission = await admitBesideOthers(pod);
    if (admission.refusals.length > 0) return admission;
    const plan = planOf(pod, context.settings);
    const state = initialState(plan, revisionOf(pod, hostIpOf(input)), pod.status, Date.now());
    const snapshot: Snapshot = { type: "snapshot", plan, state };
    await store.create(plan.uid, input, [snapshot]);
    const worker = new PodWorker(host, snapshot, input);
    for (const finding of admission.warnings) worker.announce(unsupportedField(finding));
    worker.begin({ adopted: false });
    return worker;
  }

  /** Their volumes and history are lost, so they cannot be taken up. A tombstone keeps them from running again. */
  async function findOrphans(): Promise<Set<string>> {
    const orphans = new Set(damagedUids);
    for (const uid of (await runtime.listPods?.()) ?? [])
      await registry.withPod(uid, async (worker) => {
        if (worker) return;
        await store.addTombstone(uid);
        orphans.add(uid);
      });
    return orphans;
  }

  async function removeOrphan(uid: string): Promise<void> {
    await runtime.removePod(uid);
    await new PodFiles(uid, undefined, store, runtime, context).discard();
    await store.discard(uid);
  }

  async function removeOrphans(): Promise<void> {
    const { signal } = closing;
    let orphans: Set<string> | undefined;
    while (!signal.aborted) {
      try {
        orphans ??= await findOrphans();
        for (const uid of [...orphans].filter((orphan) => !context.awaitsPod?.(orphan))) {
          await registry.withPod(uid, () => removeOrphan(uid));
          orphans.delete(uid);
        }
        if (orphans.size === 0) return;
        await pause(AWAITED_RETRY_MS, signal);
      } catch (error) {
        if (!signal.aborted) context.log.warn({ error: messageOf(error) }, "cannot remove orphans yet");
        await pause(ORPHAN_RETRY_MS, signal);
      }
    }
  }

  const damagedUids = await registry.adopt(
    ({ uid, entries, input }) => {
      const snapshot = replay(entries);
      if (snapshot?.plan.uid !== uid) throw damaged(store.dirOf(uid), "its journal does not begin with this pod");
      // A journal that was compacted has one entry too.
      const { sandbox, finishedAtMs } = snapshot.state;
      const isUnacknowledged =
        !input && entries.length === 1 && sandbox.stage === "absent" && finishedAtMs === undefined;
      return isUnacknowledged ? undefined : new PodWorker(host, snapshot, input);
    },
    { keepsDamaged: true },
  );
  for (const worker of pods.values()) {
    worker.begin({ adopted: true });
    // Without its definition nothing of the pod could be started or probed again.
    if (!worker.files.input) worker.delete(0).catch(() => {});
  }
  void removeOrphans();

  return {
    capabilities: withEngineFeatures(runtime.capabilities),
    preview: ({ pod }) => admitBesideOthers(pod, false),
    create: (input) =>
      registry.create(input.pod.metadata.uid, () => start(input)).finally(() => arriving.delete(input.pod)),
    update: (input) => registry.update(input),
    delete: (uid, options) => registry.delete(uid, options),
    forget: (uid) => registry.forget(uid),
    watch: (listener) => statuses.watch(listener),
    ...podAccess(host, pods),
    capacity: async () => (await runtime.capacity?.()) ?? {},
    health: async () =>
      (await runtime
        .health?.()
        .catch((error: unknown) => ({ reachable: false, cause: messageOf(error) }) as const)) ?? { reachable: true },
    async close() {
      closing.abort();
      await registry.close();
      puller?.close();
      await runtime.close?.();
    },
  };
}
