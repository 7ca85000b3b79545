/** Which jobs a pool should have. Which job runs which pod is for the runners to settle, by the run claims. */
import { fitting, type Offer, type PoolShape, type Room, roomLeft } from "@podferry/job-runner/protocol";

export interface PoolJobView {
  readonly id: string;
  /** Only pods of the same key can run in it. */
  readonly key: string;
  readonly isQueued: boolean;
  /** It takes no more pods, or has been told so. */
  readonly isClosing: boolean;
  /** Missing until it has reported. */
  readonly endsAtMs?: number;
  readonly held: readonly Room[];
  /** When it last held a pod, or had one waiting that it could take. */
  readonly neededAtMs: number;
}

export interface PoolDecision {
  /** The key of one more job. */
  readonly submit?: string;
  /** A running job is to take no more pods, and a queued one to be cancelled. */
  readonly retire: readonly string[];
  readonly needed: ReadonlySet<string>;
}

/** `waiting` is by key, with the key whose pod has waited longest first. */
export function decidePool(
  pool: PoolShape & { readonly maxJobs: number },
  jobs: readonly PoolJobView[],
  waiting: ReadonlyMap<string, readonly Offer[]>,
  nowMs: number,
): PoolDecision {
  const open = jobs.filter(({ isClosing }) => !isClosing).sort((a, b) => Number(a.isQueued) - Number(b.isQueued));
  const jobsOf = (key: string): PoolJobView[] => open.filter((job) => job.key === key);
  const needed = new Set(jobs.flatMap(({ id, held }) => (held.length > 0 ? id : [])));
  const unserved = [...waiting].flatMap(([key, offers]) => {
    let left = offers;
    for (const { id, held, endsAtMs = Number.POSITIVE_INFINITY } of jobsOf(key)) {
      const taken = new Set(fitting(left, roomLeft(pool, held), (endsAtMs - nowMs) / 1000));
      if (taken.size > 0) needed.add(id);
      left = left.filter((offer) => !taken.has(offer));
    }
    return left.length > 0 ? key : [];
  });
  const [next] = unserved.sort((a, b) => jobsOf(a).length - jobsOf(b).length);
  const spare = open.filter(({ id }) => !needed.has(id));
  // A workflow's next step may come at any moment, so a job keeps its place in the queue as it would its machine.
  const stale = spare.filter(({ isQueued, neededAtMs }) => isQueued && nowMs - neededAtMs >= pool.idleSeconds * 1000);
  const retire = stale.map(({ id }) => id);
  if (next === undefined || jobs.length < pool.maxJobs) return { submit: next, retire, needed };
  // One that closes with no pod is about to make room.
  if (stale.length > 0 || jobs.some(({ isClosing, held }) => isClosing && held.length === 0)) return { retire, needed };
  const isStarved = jobsOf(next).length === 0 && open.length === jobs.length;
  const second = isStarved ? open.findLast(({ key }) => jobsOf(key).length > 1) : undefined;
  return { retire: [spare.at(-1) ?? second].flatMap((job) => job?.id ?? []), needed };
}
