import type { Pod, PodStatus } from "@podferry/core";
import { hasStartedAny, isTerminal } from "@podferry/core/status";
import type { Obstacle } from "./obstacle.ts";
import { advance } from "./reduce.ts";
import type { Allocation, BoundPod, Gang, Launcher, Policy, Stage, StoredPod } from "./state.ts";

/** A pod's journal, of format 1. Each entry holds the fields that changed, its allocation's among them. */
export interface JournalFields extends Omit<StoredPod, "cancelled"> {
  readonly submitBegan?: true;
  /** Set with `submitBegan`, except by the first release. */
  readonly launcher?: Launcher;
  readonly jobId?: string;
  readonly pool?: string;
  readonly gang?: Gang;
  readonly workDir?: string;
  /** The pod's `cancelled`. */
  readonly calledOff?: StoredPod["cancelled"];
  /** The allocation has ended. */
  readonly tidied?: true;
}

export type JournalEntry = Partial<JournalFields>;

function fieldsOf(
  { submitBegan, isFormatOne, jobId, stage, pool, gang, workDir }: Allocation,
  pod: BoundPod,
): JournalFields {
  const launcher = submitBegan && !isFormatOne ? pod.launcher : undefined;
  const tidied = stage.name === "ended" || undefined;
  const { namespace, name, startedAtMs, revision, digest, images, deletion, report, lastLiveStatus, final } = pod;
  const { endedByRunner, adopted, cancelled: calledOff } = pod;
  // biome-ignore format: one literal, since spreads made this the slowest part of each event
  return {
    namespace, name, startedAtMs, revision, digest, images, deletion, submitBegan, launcher, jobId,
    report, lastLiveStatus, calledOff, final, endedByRunner, tidied, adopted, pool, gang, workDir,
  };
}

/** What to append to a pod's journal, and whether to wait for the disk. The rest can be learned again from the site. */
export function changeOf(
  before: Allocation,
  after: Allocation,
  uid: string,
): { readonly entry: JournalEntry; readonly snapshot: JournalFields; readonly sync: boolean } | undefined {
  const index = after.pods.findIndex((pod) => pod.uid === uid);
  const was = before.pods[index]?.uid === uid ? before.pods[index] : before.pods.find((pod) => pod.uid === uid);
  if (!was) return undefined;
  const old = fieldsOf(before, was);
  const whole = fieldsOf(after, after.pods[index] as BoundPod);
  const changed = (Object.keys(whole) as (keyof JournalFields)[]).filter((key) => whole[key] !== old[key]);
  if (changed.length === 0) return undefined;
  const entry: JournalEntry = Object.fromEntries(changed.map((key) => [key, whole[key]]));
  // A revision that a job has seen must never be given to other content.
  const isPromise = entry.deletion ?? entry.digest ?? (after.submitBegan && entry.revision);
  return { entry, snapshot: whole, sync: Boolean(isPromise ?? entry.submitBegan ?? entry.calledOff ?? entry.final) };
}

/** What can be said of a pod that was seen to have a job, from the last status that was seen. */
export function adoptedFields(status: PodStatus | undefined, launcher: Launcher): JournalEntry {
  const fields = { submitBegan: true, adopted: true, launcher } as const;
  if (isTerminal(status)) return { ...fields, final: status, endedByRunner: true };
  if (!status || !hasStartedAny(status)) return fields;
  // Any report of the runner's replaces this one.
  return { ...fields, report: { sequence: 0, revision: 0, eventCount: 0, relay: [], status } };
}

export interface Binding {
  readonly uid: string;
  readonly fields: JournalFields;
  readonly pod: Pod | undefined;
  readonly obstacle?: Obstacle;
  /** For a pod whose journal names none. */
  readonly launcher: Launcher;
}

export function boundPodOf({ uid, fields, pod, launcher, obstacle }: Binding): BoundPod {
  const { submitBegan: _began, jobId: _jobId, pool: _pool, gang: _gang, workDir: _workDir, ...own } = fields;
  const { tidied, calledOff, ...stored } = own;
  return { launcher, ...stored, uid, pod, obstacle, cancelled: calledOff, sentRevision: 0, cleanedUp: tidied };
}

/** A new allocation and one that is taken up after a restart begin alike, from their pods' journals. */
export function restore(id: string, policy: Policy, bindings: readonly Binding[], nowMs: number): Allocation {
  const shared: JournalEntry = Object.assign({}, ...bindings.map(({ fields }) => fields));
  const { submitBegan, jobId, adopted, pool, gang, workDir } = shared;
  const tidied = bindings.every(({ fields }) => fields.tidied);
  const pods = bindings.map(boundPodOf);
  // An adopted job is looked for, and never submitted: the site may have purged the claim that prevents a second.
  const unsubmitted: Stage = adopted
    ? { name: "unconfirmed", sinceMs: nowMs, message: "podferry lost its record of the job" }
    : { name: submitBegan ? "submitting" : "staging", afterAttempt: 0 };
  const stage: Stage = tidied ? { name: "ended" } : jobId === undefined ? unsubmitted : { name: "queued" };
  const isFormatOne = (submitBegan && shared.launcher === undefined) || undefined;
  const state = { id, policy, stage, pods, submitBegan, isFormatOne, jobId, looks: submitBegan ? 1 : 0, failures: {} };
  return advance({ ...state, pool, gang, workDir, joinedAtMs: gang && nowMs }, nowMs);
}
