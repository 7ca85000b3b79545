/** What is known of one `podferry run`, and the changes to it. */
import type { ConfigMap, Finding, Pod, PodEvent, PodStatus, Secret, Service } from "@podferry/core";
import { timestamp } from "@podferry/core/text";
import { type JobPod, type JobVerdict, jobPod, type NamedJob } from "@podferry/manifest/job";
import type { Transfer } from "@podferry/system/transfers";
import type { ConfigSource } from "../config/load.ts";

export const RUN_VERSION = 2;
export const MOST_EVENTS = 100;
/** What the downward API gives for `spec.nodeName`, unless the file names a node. */
const NODE_NAME = "podferry";

/** A Job of more pods than this is a sweep: one array at a batch site, and one line of progress. */
const MANY_PODS = 4;

export const sizeOf = ({ spec }: NamedJob): number => spec.completions ?? spec.parallelism;
export const isSweep = (job: NamedJob | undefined): job is NamedJob => job !== undefined && sizeOf(job) > MANY_PODS;

/** One pod, or a Job with the pod that stands for its template. */
export interface Workload {
  readonly pod: Pod;
  readonly job?: NamedJob;
  /** The name of the Deployment or the like that it is a replica of. */
  readonly owner?: string;
}

export const workloadName = ({ job, pod }: Workload): string => job?.name ?? pod.metadata.name;
export const kindAndName = (workload: Workload): string => `${workload.job ? "job" : "pod"}/${workloadName(workload)}`;

/** Never changes. */
export interface RunDefinition {
  readonly version: typeof RUN_VERSION;
  readonly createdAtMs: number;
  /** Set if the backend can be reached from this machine only. */
  readonly host?: string;
  readonly config: ConfigSource;
  readonly workloads: readonly Workload[];
  readonly services: readonly Service[];
  /** As `volumes.claims`, for those that the run has made a directory for. */
  readonly claims: Readonly<Record<string, string>>;
}

/** Kept apart, and only until the run has ended. */
export interface RunSecrets {
  readonly configMaps: readonly ConfigMap[];
  readonly secrets: readonly Secret[];
  readonly networkKey: string;
}

export interface PodRecord extends JobPod {
  readonly uid: string;
  /** Counts the run's pods. */
  readonly number: number;
  readonly workload: number;
  readonly failures?: number;
  readonly createdAtMs: number;
  readonly jobId?: string;
  readonly events: readonly PodEvent[];
  readonly deletion?: { readonly atMs: number; readonly gracePeriodSeconds: number };
  /** Its logs are in the run's directory, and the backend may forget it. */
  readonly isArchived?: true;
  /** It is no longer shown, and its logs are not kept. Its Job still counts it. */
  readonly isRemoved?: true;
}

export interface WorkloadRecord {
  readonly verdict?: JobVerdict;
  readonly isStopped?: true;
  /** Once it will have no more pods, and those that it had are archived. */
  readonly endedAtMs?: number;
  readonly isRemoved?: true;
}

export interface RunRecord {
  /** Why nothing of it could start. */
  readonly failure?: {
    readonly refusals?: readonly (Finding & { readonly workload: number })[];
    readonly message: string;
    readonly fix?: string;
  };
  /** Nothing of it is left at the backend. */
  readonly hasEnded?: true;
  /** The rest is of the present supervisor, and not stored. */
  readonly hasCaughtUp?: boolean;
  readonly unreachable?: string | null;
  readonly transfers?: readonly Transfer[];
  /** Whether its pods wait in a batch system's queue. */
  readonly isQueued?: boolean;
}

export type Change =
  | { readonly pod: string; readonly set: Partial<PodRecord> }
  | { readonly workload: number; readonly set: WorkloadRecord }
  | { readonly run: RunRecord }
  | { readonly event: PodEvent };

export class RunState {
  /** By UID, the oldest first. */
  readonly pods = new Map<string, PodRecord>();
  readonly workloads: WorkloadRecord[];
  run: RunRecord = {};
  readonly #uids: string[][];
  readonly #listeners = new Set<(change: Change) => void>();

  constructor(readonly definition: RunDefinition) {
    this.workloads = definition.workloads.map(() => ({}));
    this.#uids = definition.workloads.map(() => []);
  }

  apply(change: Change): void {
    if ("run" in change) this.run = { ...this.run, ...change.run };
    else if ("workload" in change)
      this.workloads[change.workload] = { ...this.workloads[change.workload], ...change.set };
    else if ("pod" in change) this.#set(change.pod, change.set);
    else {
      const { uid } = change.event;
      this.#set(uid, { events: [...(this.pods.get(uid)?.events ?? []), change.event].slice(-MOST_EVENTS) });
    }
    for (const listener of [...this.#listeners]) listener(change);
  }

  /** The result stops it. */
  onChange(listener: (change: Change) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** The changes that make a new state like this one. */
  snapshot(): Change[] {
    return [
      ...[...this.pods.values()].map((set) => ({ pod: set.uid, set })),
      ...this.workloads.map((set, workload) => ({ workload, set })),
      { run: this.run },
    ];
  }

  podsOf(workload: number): PodRecord[] {
    return this.#uids[workload]?.map((uid) => this.pods.get(uid) as PodRecord) ?? [];
  }

  workloadOf({ workload }: Pick<PodRecord, "workload">): Workload {
    return this.definition.workloads[workload] as Workload;
  }

  /** The pod as an API server would have it. */
  objectOf(record: PodRecord, status: PodStatus | undefined = record.status): Pod {
    const { uid, name, index, failures, createdAtMs, deletion } = record;
    const { pod: template, job } = this.workloadOf(record);
    const { metadata, spec, ...kind } = job ? jobPod(job, template, index, failures) : template;
    const deleted = deletion && {
      deletionTimestamp: timestamp(deletion.atMs + deletion.gracePeriodSeconds * 1000),
      deletionGracePeriodSeconds: deletion.gracePeriodSeconds,
    };
    return {
      ...kind,
      metadata: { ...metadata, uid, name, creationTimestamp: timestamp(createdAtMs), ...deleted },
      spec: { ...spec, nodeName: spec.nodeName ?? NODE_NAME },
      status,
    };
  }

  /** A container that exits 0 on SIGTERM has not done its work, so what was stopped has not succeeded. */
  hasSucceeded(workload: number): boolean {
    const { verdict, isStopped } = this.workloads[workload] ?? {};
    if (this.workloadOf({ workload }).job) return verdict?.type === "Complete";
    return !isStopped && this.podsOf(workload)[0]?.status?.phase === "Succeeded";
  }

  #set(uid: string, fields: Partial<PodRecord>): void {
    const known = this.pods.get(uid);
    // The line that made it may have been damaged.
    if (!known && !this.#uids[fields.workload ?? -1]?.push(uid)) return;
    this.pods.set(uid, { events: [], ...known, ...fields } as PodRecord);
  }
}
