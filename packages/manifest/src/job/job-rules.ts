/** The Job controller's rules, in the order in which it applies them. */
import type { PodStatus } from "@podferry/core";
import { allContainerStatuses } from "@podferry/core/status";
import { backoffMs } from "@podferry/system/backoff";
import type { Job } from "./check-job.ts";
import { actionFor } from "./failure-policy.ts";
import { parseIndexes } from "./indexes.ts";

const BACKOFF = { initialMs: 10_000, maxMs: 600_000 };

export interface JobPod {
  readonly name: string;
  readonly index?: number;
  readonly status?: PodStatus;
  /** Set with a final status. */
  readonly endedAtMs?: number;
}

export interface JobVerdict {
  readonly type: "Complete" | "Failed";
  readonly reason: string;
  readonly message: string;
}

export interface JobDecision {
  /** Once there is one, the pods that have not ended are to be deleted. */
  readonly verdict?: JobVerdict;
  readonly create: readonly { readonly index?: number; readonly failures: number }[];
  readonly wakeAtMs?: number;
  readonly succeeded: number;
  /** The pods whose failure counts. */
  readonly failed: number;
  readonly failedIndexes: readonly number[];
}

/** Of one index, or of all pods of a Job that has none. */
interface Tally {
  succeeded: boolean;
  isActive: boolean;
  isFailed: boolean;
  counted: number;
  /** Ignored ones too. */
  failures: number;
  failedAtMs: number;
}

interface Facts {
  readonly active: readonly JobPod[];
  readonly byIndex: ReadonlyMap<number, Tally>;
  readonly succeeded: number;
  readonly failed: number;
  readonly failedIndexes: readonly number[];
  /** The pod that a rule fails the Job for. */
  readonly fatal?: JobPod;
}

const isIndexed = (job: Job): boolean => job.completionMode === "Indexed";

function factsOf(job: Job, pods: readonly JobPod[]): Facts {
  const byIndex = new Map<number, Tally>();
  let fatal: JobPod | undefined;
  for (const pod of pods) {
    const { index = 0, status = {}, endedAtMs } = pod;
    const tally = byIndex.get(index) ?? {
      succeeded: false,
      isActive: false,
      isFailed: false,
      counted: 0,
      failures: 0,
      failedAtMs: 0,
    };
    byIndex.set(index, tally);
    tally.isActive ||= endedAtMs === undefined;
    tally.succeeded ||= endedAtMs !== undefined && status.phase === "Succeeded";
    if (endedAtMs === undefined || status.phase === "Succeeded") continue;
    const action = actionFor(job, status);
    if (action === "FailJob") fatal ??= pod;
    tally.counted += action === "Ignore" ? 0 : 1;
    tally.failures++;
    tally.failedAtMs = Math.max(tally.failedAtMs, endedAtMs);
    tally.isFailed ||= action === "FailIndex" || tally.counted > (job.backoffLimitPerIndex ?? Number.POSITIVE_INFINITY);
  }
  const tallies = [...byIndex];
  return {
    ...{ byIndex, fatal, active: pods.filter(({ endedAtMs }) => endedAtMs === undefined) },
    succeeded: pods.filter(({ status, endedAtMs }) => endedAtMs !== undefined && status?.phase === "Succeeded").length,
    failed: tallies.reduce((sum, [, { counted }]) => sum + counted, 0),
    failedIndexes: tallies.flatMap(([index, { isFailed }]) => (isFailed ? index : [])).sort((a, b) => a - b),
  };
}

/** Under `OnFailure` a pod does not fail, so its containers' restarts count. */
function hasRestartedTooOften({ backoffLimit }: Job, { active }: Facts): boolean {
  const containers = active.flatMap(({ status }) => allContainerStatuses(status));
  return containers.reduce((sum, { restartCount }) => sum + restartCount, 0) >= Math.max(backoffLimit, 1);
}

function meetsSuccessPolicy({ successPolicy, completions = 0 }: Job, { byIndex, succeeded }: Facts): boolean {
  return (successPolicy?.rules ?? []).some(({ succeededIndexes, succeededCount }) => {
    if (succeededIndexes === undefined) return succeeded >= (succeededCount ?? completions);
    const spans = parseIndexes(succeededIndexes, completions) ?? [];
    const among = [...byIndex].filter(
      ([index, tally]) => tally.succeeded && spans.some(([first, last]) => first <= index && index <= last),
    );
    return among.length >= (succeededCount ?? spans.reduce((sum, [first, last]) => sum + last - first + 1, 0));
  });
}

function verdictOf(job: Job, facts: Facts, restartsInPlace: boolean, isOverdue: boolean): JobVerdict | undefined {
  const { succeeded, failed, failedIndexes, active, fatal } = facts;
  const { completions, backoffLimit, maxFailedIndexes = Number.POSITIVE_INFINITY } = job;
  const failure = (reason: string, message: string): JobVerdict => ({ type: "Failed", reason, message });
  if (fatal) return failure("PodFailurePolicy", `pod ${fatal.name} failed, and matches a FailJob rule`);
  if (failed > backoffLimit || (restartsInPlace && hasRestartedTooOften(job, facts)))
    return failure("BackoffLimitExceeded", `it has reached its backoffLimit of ${backoffLimit}`);
  if (isOverdue) return failure("DeadlineExceeded", `it was active for ${job.activeDeadlineSeconds} s`);
  if (failedIndexes.length > maxFailedIndexes)
    return failure("MaxFailedIndexesExceeded", `more than ${maxFailedIndexes} indexes failed`);
  if (failedIndexes.length > 0 && failedIndexes.length + succeeded >= (completions ?? 0))
    return failure("FailedIndexes", `${failedIndexes.length} of its indexes failed`);
  if (meetsSuccessPolicy(job, facts))
    return { type: "Complete", reason: "SuccessPolicy", message: "a rule of it is met" };
  if (active.length > 0 || succeeded < (completions ?? 1)) return undefined;
  return { type: "Complete", reason: "CompletionsReached", message: `${succeeded} succeeded` };
}

/** The failures since the last success hold back every new pod. */
function sharedDueMs(pods: readonly JobPod[]): number {
  const endsOf = (phase: string): number[] =>
    pods.flatMap(({ status, endedAtMs }) => (status?.phase === phase ? (endedAtMs ?? []) : []));
  const latest = (times: readonly number[]): number => times.reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY);
  const successMs = latest(endsOf("Succeeded"));
  const failures = endsOf("Failed").filter((atMs) => atMs > successMs);
  return failures.length === 0 ? 0 : latest(failures) + backoffMs(failures.length, BACKOFF);
}

function* candidates(
  job: Job,
  facts: Facts,
  pods: readonly JobPod[],
): Generator<JobDecision["create"][number] & { dueMs: number }> {
  const { completions, backoffLimitPerIndex } = job;
  const dueMs = backoffLimitPerIndex === undefined ? sharedDueMs(pods) : 0;
  if (!isIndexed(job)) {
    const left =
      completions === undefined ? (facts.succeeded > 0 ? 0 : job.parallelism) : completions - facts.succeeded;
    for (let count = facts.active.length; count < left; count++) yield { failures: 0, dueMs };
    return;
  }
  for (let index = 0; index < (completions ?? 0); index++) {
    const { succeeded, isActive, isFailed, counted = 0, failures = 0, failedAtMs = 0 } = facts.byIndex.get(index) ?? {};
    const ownMs = backoffLimitPerIndex !== undefined && failures > 0 ? failedAtMs + backoffMs(failures, BACKOFF) : 0;
    if (!succeeded && !isActive && !isFailed) yield { index, failures: counted, dueMs: Math.max(dueMs, ownMs) };
  }
}

export interface JobState {
  readonly pods: readonly JobPod[];
  readonly startedAtMs: number;
  /** For pods with `restartPolicy: OnFailure`. */
  readonly restartsInPlace?: boolean;
  /** How many pods to have at once, where the backend itself keeps to `parallelism`. */
  readonly arraySize?: number;
}

export function decideJob(job: Job, state: JobState, nowMs: number): JobDecision {
  const { pods, startedAtMs, restartsInPlace = false, arraySize = 0 } = state;
  const facts = factsOf(job, pods);
  const { succeeded, failed, failedIndexes, active } = facts;
  const deadlineMs = startedAtMs + (job.activeDeadlineSeconds ?? Number.POSITIVE_INFINITY) * 1000;
  const verdict = verdictOf(job, facts, restartsInPlace, nowMs >= deadlineMs);
  if (verdict) return { verdict, create: [], succeeded, failed, failedIndexes };
  // An index that backs off keeps its place, as with the controller.
  const next = [];
  for (const candidate of candidates(job, facts, pods)) {
    if (active.length + next.length >= Math.max(job.parallelism, arraySize)) break;
    next.push(candidate);
  }
  const wakeAtMs = next.reduce((first, { dueMs }) => (dueMs > nowMs ? Math.min(first, dueMs) : first), deadlineMs);
  return {
    ...{ succeeded, failed, failedIndexes },
    create: next.filter(({ dueMs }) => dueMs <= nowMs),
    wakeAtMs: Number.isFinite(wakeAtMs) ? wakeAtMs : undefined,
  };
}

/**
 * For a Job that was found past its deadline, once its pods have ended. Whoever decides may have been away meanwhile,
 * so the containers' own times say whether it had ended before.
 */
export function verdictByDeadline(job: Job, { pods, startedAtMs }: JobState): JobVerdict | undefined {
  const deadlineMs = startedAtMs + (job.activeDeadlineSeconds ?? 0) * 1000;
  const inTime = pods.map((pod) => {
    const ends = allContainerStatuses(pod.status).map(({ state }) => Date.parse(state?.terminated?.finishedAt ?? ""));
    // Those times are rounded down to seconds.
    return ends.length > 0 && Math.max(...ends) + 1000 <= deadlineMs ? pod : { ...pod, endedAtMs: undefined };
  });
  return verdictOf(job, factsOf(job, inTime), false, false);
}

/** The most pods that may fail before the Job certainly has. */
export function mostFailuresOf({
  podFailurePolicy,
  backoffLimit,
  backoffLimitPerIndex,
  maxFailedIndexes,
}: Job): number | undefined {
  if (podFailurePolicy?.rules.some(({ action }) => action === "Ignore")) return undefined;
  const most = Math.min(backoffLimit, (backoffLimitPerIndex === 0 ? maxFailedIndexes : undefined) ?? backoffLimit);
  return most < 2 ** 31 - 1 ? most : undefined;
}
