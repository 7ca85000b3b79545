import { hasStartedAny } from "@podferry/core/status";
import { timestamp } from "@podferry/core/text";
import { decideJob, type NamedJob } from "@podferry/manifest/job";
import type { RunState } from "../runs/record.ts";

export interface JobSummary {
  readonly job: NamedJob;
  readonly status: string;
  readonly succeeded: number;
  readonly running: number;
  readonly pending: number;
  readonly failed: number;
  /** These two as the API has them, such as `0,2-4`. */
  readonly completedIndexes: string;
  readonly failedIndexes: string;
}

function spansOf(indexes: readonly number[]): string {
  const all = new Set(indexes);
  const sorted = [...all].sort((a, b) => a - b);
  const lasts = sorted.filter((index) => !all.has(index + 1));
  return sorted
    .filter((index) => !all.has(index - 1))
    .map((first, at) => (first === lasts[at] ? first : `${first}-${lasts[at]}`))
    .join();
}

export function summarizeJob(state: RunState, workload: number): JobSummary {
  const job = state.workloadOf({ workload }).job as NamedJob;
  const { verdict, isStopped, endedAtMs } = state.workloads[workload] ?? {};
  // Those that were withdrawn before their turn have not failed.
  const pods = state
    .podsOf(workload)
    .filter((pod) => !(pod.isRemoved && (verdict || isStopped) && !hasStartedAny(pod.status)));
  const { succeeded, failed, failedIndexes } = decideJob(job.spec, { pods, startedAtMs: Date.now() }, Date.now());
  const active = pods.filter((pod) => pod.endedAtMs === undefined);
  const running = active.filter(({ status }) => status && status.phase !== "Pending").length;
  const stopped = endedAtMs ? "Stopped" : "Terminating";
  return {
    ...{ job, succeeded, failed, running, pending: active.length - running },
    status: state.run.failure ? "Failed" : (verdict?.type ?? (isStopped ? stopped : "Running")),
    completedIndexes: spansOf(
      pods.flatMap(({ index, status }) => (status?.phase === "Succeeded" ? (index ?? []) : [])),
    ),
    failedIndexes: spansOf(failedIndexes),
  };
}

export function progressOf({ job, succeeded, running, pending, failed }: JobSummary): string {
  const { completions } = job.spec;
  const done = `${succeeded}${completions === undefined ? "" : `/${completions}`} succeeded`;
  return `job ${job.name}: ${done}, ${running} running, ${pending} pending, ${failed} failed`;
}

export function outcomeOf(state: RunState, workload: number): string {
  const { job, failedIndexes } = summarizeJob(state, workload);
  const { verdict } = state.workloads[workload] ?? {};
  const outcome = verdict ? `is ${verdict.type} (${verdict.reason}): ${verdict.message}` : "was stopped";
  return `job ${job.name} ${outcome}${failedIndexes && `; failed indexes: ${failedIndexes.replace(/^(.{200}[^,]*),.*/, "$1,…")}`}`;
}

/** The Job as an API server would have it. */
export function jobObjectOf(state: RunState, workload: number): object {
  const { job, succeeded, failed, running, pending, completedIndexes, failedIndexes } = summarizeJob(state, workload);
  const { metadata, spec } = state.workloadOf({ workload }).pod;
  const { verdict, endedAtMs } = state.workloads[workload] ?? {};
  const [startTime, endTime] = [timestamp(state.definition.createdAtMs), endedAtMs && timestamp(endedAtMs)];
  const counts = Object.entries({ active: running + pending, succeeded, failed, completedIndexes, failedIndexes });
  return {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { name: job.name, namespace: metadata.namespace, uid: job.uid, creationTimestamp: startTime },
    spec: { ...job.spec, template: { metadata: { labels: metadata.labels, annotations: metadata.annotations }, spec } },
    status: {
      ...Object.fromEntries(counts.filter(([, value]) => value)),
      startTime,
      completionTime: verdict?.type === "Complete" ? endTime : undefined,
      conditions: verdict && endTime ? [{ ...verdict, status: "True", lastTransitionTime: endTime }] : undefined,
    },
  };
}
