import { join } from "node:path";
import { type BackendContext, ProviderError, SetupError } from "@podferry/core";
import { PodRegistry } from "@podferry/provider-kit";
import type { PodRecord } from "./pod-record.ts";
import { SitePod, type SiteRegistry } from "./site-pod.ts";

export interface SitePods {
  readonly registry: SiteRegistry;
  /** For the registry's `create`. */
  store(record: PodRecord): Promise<SitePod>;
  require(uid: string): SitePod;
  /** Drops a pod, unless the site has reported it. It can be created again. */
  discardUnreported(uid: string): Promise<void>;
}

export async function openSitePods(
  { stateDir }: BackendContext,
  cleanUp: (record: PodRecord) => Promise<void>,
): Promise<SitePods> {
  const registry: SiteRegistry = await PodRegistry.open(join(stateDir, "backend", "interlink"));
  const handleOf = (record: PodRecord): SitePod => {
    const pod: SitePod = new SitePod(registry, record, () => cleanUp(pod.record));
    return pod;
  };
  await registry.adopt(({ uid, entries, input }) => {
    if (input !== undefined) return handleOf(Object.assign({ uid, input }, ...entries));
    if (entries.length === 1) return undefined;
    const problem = `${registry.store.dirOf(uid)} has lost its input.json`;
    throw new SetupError(problem, "restore it, or move the directory away");
  });
  return {
    registry,
    async store(record) {
      const { uid, input, ...progress } = record;
      await registry.store.create(uid, input, [progress]);
      return handleOf(record);
    },
    require(uid) {
      const pod = registry.pods.get(uid);
      if (pod === undefined) throw new ProviderError("not-found", `pod ${uid} not found`);
      return pod;
    },
    discardUnreported: (uid) =>
      registry.withPod(uid, async (pod) => (pod?.record.status === undefined ? registry.discard(uid) : undefined)),
  };
}
