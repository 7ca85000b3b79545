/** The tables and objects of `podferry get`. */
import { type Found, nameOf, podsIn } from "../runs/find.ts";
import type { PodRecord } from "../runs/record.ts";
import { jobObjectOf, summarizeJob } from "./job-summary.ts";
import { formatAge, POD_HEADER, podRow } from "./table.ts";

/** The columns that change with time alone. */
export const TIMES = ["AGE", "DURATION"];

export const HEADERS = {
  job: { always: ["NAME", "STATUS", "COMPLETIONS", "DURATION", "AGE"], wide: ["RUNNING", "PENDING", "FAILED"] },
  pod: { always: POD_HEADER, wide: ["IP", "BATCH JOB", "MESSAGE"] },
} as const;

/** A pod that has not been made yet is shown as its file has it. */
export function recordOf(found: Found): PodRecord {
  const { state } = found.run;
  const { uid, name } = state.workloadOf(found).pod.metadata;
  return (
    podsIn(found)[0] ?? {
      uid,
      name,
      number: 0,
      workload: found.workload,
      createdAtMs: state.definition.createdAtMs,
      events: [],
    }
  );
}

export function objectOf(found: Found): object {
  const { state } = found.run;
  return found.kind === "job" ? jobObjectOf(state, found.workload) : state.objectOf(recordOf(found));
}

/** All cells, the wide ones too. */
export function rowOf(found: Found): string[] {
  const { state, problem } = found.run;
  const { createdAtMs } = state.definition;
  if (found.kind === "pod") {
    const record = recordOf(found);
    const unknown = { phase: problem ? "Unknown" : state.run.failure ? "Failed" : "Pending" };
    const { status = unknown, jobId = "<none>" } = record;
    const { podIP = "<none>", message = "" } = record.status ?? {};
    return [
      ...podRow(state.objectOf(record, status), Date.now() - record.createdAtMs),
      podIP,
      jobId,
      message.replace(/\s+/g, " "),
    ];
  }
  const { job, status, succeeded, running, pending, failed } = summarizeJob(state, found.workload);
  const { completions, parallelism } = job.spec;
  const { endedAtMs = Date.now() } = state.workloads[found.workload] ?? {};
  return [
    ...[nameOf(found), status, `${succeeded}/${completions ?? `1 of ${parallelism}`}`],
    ...[endedAtMs - createdAtMs, Date.now() - createdAtMs].map(formatAge),
    ...[running, pending, failed].map(String),
  ];
}
