import type { Allocation } from "../allocation/state.ts";

/** By namespace, the pods that have left the queue, and how long they waited in all. */
export type QueueWaits = Map<string, { readonly pods: number; readonly seconds: number }>;

/** For a report of the pod's runner. `before` is the allocation without it. */
export function noteStart(waits: QueueWaits, before: Allocation, uid: string, atMs: number): void {
  const pod = before.pods.find((each) => each.uid === uid);
  if (!pod || pod.report || pod.final) return;
  const { pods = 0, seconds = 0 } = waits.get(pod.namespace) ?? {};
  waits.set(pod.namespace, { pods: pods + 1, seconds: seconds + Math.max(atMs - pod.startedAtMs, 0) / 1000 });
}
