import { pause } from "@podferry/system/waiting";
import type { Fact } from "../engine/lifecycle/events.ts";
import { eviction } from "../engine/lifecycle/eviction.ts";
import type { SizeLimit } from "../engine/lifecycle/plan.ts";
import type { PodContext } from "./pod-context.ts";

/** A volume that is slow to measure is measured less often, down to a kubelet's once a minute. */
const REST = { minMs: 1000, maxMs: 60_000, timesTheWork: 50 };

export async function watchVolume({ files }: PodContext, limit: SizeLimit, signal: AbortSignal): Promise<Fact> {
  for (let workMs = 0; ; ) {
    await pause(Math.min(Math.max(workMs * REST.timesTheWork, REST.minMs), REST.maxMs), signal);
    signal.throwIfAborted();
    const beganMs = performance.now();
    const fact = eviction(limit, await files.volumes.measure(files.requireInput().pod, limit, signal));
    if (fact) return fact;
    workMs = performance.now() - beganMs;
  }
}
