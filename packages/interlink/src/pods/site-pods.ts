import { join } from "node:path";
import { type BackendContext, ProviderError } from "@podferry/core";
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
  { stateDir, log }: BackendContext,
  cleanUp: (record: PodRecord) => Promise<void>,
): Promise<SitePods> {
  const registry: SiteRegistry = await PodRegistry.open(join(stateDir, "backend", "interlink"), { log });
  const handleOf = (record: PodRecord): SitePod => {
    const pod: SitePod = new SitePod(registry, record, () => cleanUp(pod.record));
    return pod;
  };
  await registry.adopt(({ uid, entries, input }) => {
    if (input !== undefined) return handleOf(Object.assign({ uid, input }, ...entries));
    if (entries.length === 1) return undefined;
    throw new Error(`${registry.store.dirOf(uid)} has lost its input.json`);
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
