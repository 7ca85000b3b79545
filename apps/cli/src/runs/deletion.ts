import { isTerminal } from "@podferry/core/status";
import type { Change, PodRecord, RunState } from "./record.ts";

export interface Deletion {
  readonly workloads: readonly number[];
  /** Single pods of Jobs, by UID. */
  readonly pods?: readonly string[];
  readonly gracePeriodSeconds?: number;
  /** Otherwise they are only stopped, and their results stay. */
  readonly removes?: boolean;
}

/** The changes that begin to delete those of `pods` that have not ended. A grace period can only get shorter. */
export function deletionsOf(state: RunState, pods: readonly PodRecord[], seconds?: number): Change[] {
  return pods.flatMap((pod) => {
    const gracePeriodSeconds = seconds ?? state.workloadOf(pod).pod.spec.terminationGracePeriodSeconds ?? 0;
    const isNews = gracePeriodSeconds < (pod.deletion?.gracePeriodSeconds ?? Number.POSITIVE_INFINITY);
    const deletion = { atMs: Date.now(), gracePeriodSeconds };
    return isNews && !isTerminal(pod.status) ? { pod: pod.uid, set: { deletion } } : [];
  });
}

export function deletionOf(state: RunState, { workloads, pods = [], gracePeriodSeconds, removes }: Deletion): Change[] {
  const records = [...workloads.flatMap((it) => state.podsOf(it)), ...pods.flatMap((uid) => state.pods.get(uid) ?? [])];
  const removal = removes ? ({ isRemoved: true } as const) : {};
  return [
    ...workloads.map((workload): Change => {
      const hasEnded = state.workloads[workload]?.endedAtMs !== undefined;
      return { workload, set: hasEnded ? removal : { ...removal, isStopped: true } };
    }),
    ...deletionsOf(state, records, gracePeriodSeconds),
    ...(removes ? records.map(({ uid }) => ({ pod: uid, set: removal })) : []),
  ];
}
