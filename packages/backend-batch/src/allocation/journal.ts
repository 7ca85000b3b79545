import type { Pod } from "@podferry/core";
import { advance } from "./reduce.ts";
import type { Allocation, BoundPod, Launcher, Policy, Stage, StoredPod } from "./state.ts";

/** A pod's journal, of format 1. Each entry holds the fields that changed, its allocation's among them. */
export interface JournalFields extends Omit<StoredPod, "cancelled"> {
  readonly submitBegan?: true;
  /** Set with `submitBegan`, except by the first release. */
  readonly launcher?: Launcher;
  readonly jobId?: string;
  /** The pod's `cancelled`. */
  readonly calledOff?: StoredPod["cancelled"];
  /** The allocation has ended. */
  readonly tidied?: true;
}

export type JournalEntry = Partial<JournalFields>;

function fieldsOf({ submitBegan, isFormatOne, jobId, stage }: Allocation, pod: BoundPod): JournalFields {
  const { namespace, name, startedAtMs, revision, digest, images, deletion, report, lastLiveStatus, final } = pod;
  return {
    ...{ namespace, name, startedAtMs, revision, digest, images, deletion, report, lastLiveStatus, final },
    ...{ submitBegan, jobId, endedByRunner: pod.endedByRunner, calledOff: pod.cancelled },
    launcher: submitBegan && !isFormatOne ? pod.launcher : undefined,
    tidied: stage.name === "ended" || undefined,
  };
}

/** What to append to a pod's journal, and whether to wait for the disk. The rest can be learned again from the site. */
export function changeOf(
  before: Allocation,
  after: Allocation,
  uid: string,
): { readonly entry: JournalEntry; readonly snapshot: JournalFields; readonly sync: boolean } | undefined {
  const [old, whole] = [before, after].flatMap((state) =>
    state.pods.filter((pod) => pod.uid === uid).map((pod) => fieldsOf(state, pod)),
  );
  if (!old || !whole) return undefined;
  const changed = Object.entries(whole).filter(([key, value]) => value !== old[key as keyof JournalFields]);
  if (changed.length === 0) return undefined;
  const entry: JournalEntry = Object.fromEntries(changed);
  // A revision that a job has seen must never be given to other content.
  const isPromise = entry.deletion ?? entry.digest ?? (after.submitBegan && entry.revision);
  return { entry, snapshot: whole, sync: Boolean(isPromise ?? entry.submitBegan ?? entry.calledOff ?? entry.final) };
}

export interface Binding {
  readonly uid: string;
  readonly fields: JournalFields;
  readonly pod: Pod | undefined;
  /** For a pod whose journal names none. */
  readonly launcher: Launcher;
}

/** A new allocation and one that is taken up after a restart begin alike, from their pods' journals. */
export function restore(id: string, policy: Policy, bindings: readonly Binding[], nowMs: number): Allocation {
  const shared: JournalEntry = Object.assign({}, ...bindings.map(({ fields }) => fields));
  const { submitBegan, jobId, tidied } = shared;
  const pods = bindings.map(({ uid, fields, pod, launcher }): BoundPod => {
    const { submitBegan: _began, jobId: _jobId, tidied: _tidied, calledOff, ...stored } = fields;
    return { launcher, ...stored, uid, pod, cancelled: calledOff, sentRevision: 0, cleanedUp: tidied };
  });
  const unsubmitted: Stage = { name: submitBegan ? "submitting" : "staging", afterAttempt: 0 };
  const stage: Stage = tidied ? { name: "ended" } : jobId === undefined ? unsubmitted : { name: "queued" };
  const isFormatOne = (submitBegan && shared.launcher === undefined) || undefined;
  return advance(
    { id, policy, stage, pods, submitBegan, isFormatOne, jobId, looks: submitBegan ? 1 : 0, failures: {} },
    nowMs,
  );
}
