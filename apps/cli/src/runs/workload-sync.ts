import type { PodInput, Preview } from "@podferry/core";
import { endedStatus, isTerminal, rejectedStatus } from "@podferry/core/status";
import {
  decideJob,
  type JobDecision,
  type JobState,
  jobPod,
  mostFailuresOf,
  verdictByDeadline,
} from "@podferry/manifest/job";
import type { StandaloneNetwork } from "@podferry/network/standalone";
import pMap from "p-map";
import type { RunContext } from "./context.ts";
import { deletionsOf } from "./deletion.ts";
import {
  type Change,
  isSweep,
  type PodRecord,
  type RunSecrets,
  type RunState,
  sizeOf,
  type Workload,
} from "./record.ts";

const CREATES_AT_ONCE = 64;

/** The input of a workload's pods, less the pod itself and its objects. */
export function sharedInputOf({ job }: Workload): Pick<PodInput, "gangSize" | "array"> {
  if (!job) return {};
  const { parallelism } = job.spec;
  const array = isSweep(job) ? { id: job.uid, parallelism, mostFailures: mostFailuresOf(job.spec) } : undefined;
  return { gangSize: Math.min(parallelism, sizeOf(job)), array };
}

function jobStateOf(state: RunState, workload: number): JobState {
  const restartsInPlace = state.workloadOf({ workload }).pod.spec.restartPolicy === "OnFailure";
  return { pods: state.podsOf(workload), startedAtMs: state.definition.createdAtMs, restartsInPlace };
}

/** Does for each workload what its controller would. A pod is recorded first, so that a crash cannot make it twice. */
export class WorkloadSync {
  #nextNumber: number;

  constructor(
    private readonly context: RunContext,
    private readonly secrets: RunSecrets,
    private readonly network: StandaloneNetwork | undefined,
    private readonly previews: readonly (Preview | undefined)[],
  ) {
    this.#nextNumber = [...context.state.pods.values()].reduce((next, { number }) => Math.max(next, number + 1), 0);
  }

  /** Returns when to step again, if nothing happens first. */
  async step(workload: number): Promise<number | undefined> {
    const { state, store } = this.context;
    const { verdict, isStopped, endedAtMs } = state.workloads[workload] ?? {};
    if (endedAtMs !== undefined) return undefined;
    const { job } = state.workloadOf({ workload });
    const pods = state.podsOf(workload);
    const isClosed = verdict !== undefined || isStopped;
    if (isClosed)
      await store(
        ...deletionsOf(
          state,
          pods.filter(({ deletion }) => !deletion),
        ),
      );
    await this.#createMissing(workload);
    if (job && !isClosed) {
      const arraySize = this.previews[workload]?.queue?.arraySize;
      const decision = decideJob(job.spec, { ...jobStateOf(state, workload), arraySize }, Date.now());
      if (decision.verdict) await store({ workload, set: { verdict: decision.verdict } });
      else await this.#add(workload, decision.create);
      return decision.wakeAtMs;
    }
    if (!job && !isClosed && pods.length === 0) await this.#add(workload, [{ failures: 0 }]);
    else if (pods.every(({ isArchived }) => isArchived)) {
      const earlier =
        job && verdict?.reason === "DeadlineExceeded" && verdictByDeadline(job.spec, jobStateOf(state, workload));
      await store({ workload, set: { endedAtMs: Date.now(), ...(earlier && { verdict: earlier }) } });
    }
    return undefined;
  }

  async #add(workload: number, wanted: JobDecision["create"]): Promise<void> {
    const { state, store } = this.context;
    const { pod, job } = state.workloadOf({ workload });
    const changes = wanted.map(({ index, failures }): Change => {
      const { uid, name } = (job ? jobPod(job, pod, index, failures) : pod).metadata;
      return {
        pod: uid,
        set: { uid, name, number: this.#nextNumber++, workload, index, failures, createdAtMs: Date.now() },
      };
    });
    await store(...changes);
    await this.#createMissing(workload);
  }

  async #createMissing(workload: number): Promise<void> {
    const { state, created } = this.context;
    const missing = state.podsOf(workload).filter(({ uid, status }) => !created.has(uid) && !isTerminal(status));
    const last = missing.pop();
    await pMap(missing, ({ uid }) => this.#create(uid, true), { concurrency: CREATES_AT_ONCE });
    if (last) await this.#create(last.uid, false);
  }

  async #create(uid: string, hasMore: boolean): Promise<void> {
    const { state, provider, created } = this.context;
    const record = state.pods.get(uid) as PodRecord;
    const pod = state.objectOf({ ...record, deletion: undefined });
    const { configMaps, secrets } = this.secrets;
    const { gangSize, array } = sharedInputOf(state.workloadOf(record));
    const isInArray = array && this.previews[record.workload]?.queue?.arraySize !== undefined;
    const input = { pod, configMaps, secrets, gangSize, array: isInArray ? { ...array, hasMore } : undefined };
    // After its tombstone, a create says whether an earlier one got through.
    if (record.deletion) await provider.delete(uid, record.deletion);
    const result = await provider.create({ ...input, network: this.network?.add(pod, record.number) });
    if (result.outcome === "accepted") created.add(uid);
    const atMs = Date.now();
    const status =
      result.outcome === "refused"
        ? rejectedStatus(pod, result.refusals, atMs)
        : result.outcome === "deleted" && endedStatus(pod, undefined, { atMs, deleted: true });
    state.apply({ pod: uid, set: status ? { status } : {} });
  }
}
