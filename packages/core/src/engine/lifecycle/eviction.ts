import type { Fact } from "./events.ts";
import type { SizeLimit } from "./plan.ts";

/** A kubelet allows this much, whatever grace period the pod asks for. */
const EVICTION_GRACE_MS = 1000;

/** What a measurement adds to the journal: nothing, while the volume is within its limit. */
export function eviction({ volume, bytes, quantity }: SizeLimit, usedBytes: number): Fact | undefined {
  if (usedBytes <= bytes) return undefined;
  // The last space is the kubelet's.
  const message = `Usage of EmptyDir volume "${volume}" exceeds the limit "${quantity}". `;
  return { type: "terminationBegan", cause: "evicted", graceMs: EVICTION_GRACE_MS, message };
}
