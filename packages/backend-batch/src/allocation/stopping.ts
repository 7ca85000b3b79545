import { DEADLINE_EXCEEDED, isTerminal } from "@podferry/core/status";
import { GANG_MEMBER_FAILED } from "@podferry/job-runner/protocol";
import { keyOf } from "./actions.ts";
import type { Explanation } from "./ending.ts";
import type { Step } from "./events.ts";
import { isArrayPool } from "./ids.ts";
import {
  type Allocation,
  absenceFor,
  isSubmitted,
  type LivePod,
  livePods,
  unstagedContainers,
  vacancies,
} from "./state.ts";

/** Past the grace period, a runner that has not answered a delete is taken for stuck, and its job cancelled. */
const STUCK_AFTER_MS = 30_000;

interface Withdrawal {
  readonly why: Explanation;
  readonly dueMs: number;
}

/** A gang starts whole or not at all. A member that has started is stopped by its runner. */
function gangWithdrawalOf(state: Allocation): Withdrawal | undefined {
  const { gang, policy, joinedAtMs = 0 } = state;
  if (!gang || vacancies(state) === 0) return undefined;
  if (state.submitBegan) {
    const message = `another member of gang ${gang.name} failed or was deleted before the gang started`;
    return { why: { ...GANG_MEMBER_FAILED, message }, dueMs: 0 };
  }
  const message = `gang ${gang.name} needs ${gang.size} pods, and no more came in ${policy.gangTimeoutSeconds} s`;
  return { why: { reason: "GangIncomplete", message }, dueMs: joinedAtMs + policy.gangTimeoutSeconds * 1000 };
}

/** Why and from when a pod that no runner has taken up must not start any more. */
function withdrawalOf(state: Allocation, pod: LivePod): Withdrawal | undefined {
  if (pod.report || pod.claim === "runner") return undefined;
  if (pod.cancelled || pod.deletion) return { why: pod.cancelled ?? {}, dueMs: 0 };
  const { stage, policy } = state;
  const ofGang = gangWithdrawalOf(state);
  if (ofGang?.dueMs === 0) return ofGang;
  const { queries = 0, lastMs = 0 } = absenceFor(state, pod) ?? {};
  const seconds = policy.submitTimeoutSeconds;
  const hasLooked =
    stage.name === "unconfirmed" && queries >= 2 && (stage.command?.look ?? state.looks) === state.looks;
  if (hasLooked && lastMs >= stage.sinceMs + seconds * 1000) {
    const message = `the submit got no answer (${stage.message}), and no job appeared in ${seconds} s; one that appears later will not run the pod`;
    return { why: { reason: "SubmitOutcomeUnknown", message }, dueMs: 0 };
  }
  const deadline = isArrayPool(state.pool) ? undefined : pod.pod.spec.activeDeadlineSeconds;
  // Cancelling a job that has run unseen would lose its output, and its runner keeps the deadline anyway.
  const isWaiting = stage.name === "staging" || (stage.name === "queued" && stage.reason !== undefined);
  if (deadline === undefined || !(policy.hasLiveFiles || isWaiting)) return ofGang;
  const dueMs = pod.startedAtMs + deadline * 1000;
  return ofGang && ofGang.dueMs < dueMs ? ofGang : { why: DEADLINE_EXCEEDED, dueMs };
}

export function isWithdrawn(state: Allocation, pod: LivePod, nowMs: number): boolean {
  return (withdrawalOf(state, pod)?.dueMs ?? Number.POSITIVE_INFINITY) <= nowMs;
}

/** Ends a pod that has not been heard from, once it is certain that it will not start. */
export function* withdrawing(state: Allocation, pod: LivePod, nowMs: number): Generator<Step> {
  const withdrawal = withdrawalOf(state, pod);
  if (!withdrawal) return;
  const { why, dueMs } = withdrawal;
  const { uid } = pod;
  if (!state.submitBegan || pod.claim === "podferry") yield { fact: { type: "failed", uid, why }, dueMs };
  else if (state.policy.hasLiveFiles) yield { action: { type: "revoke", uid }, dueMs };
  // With no claim to take, only the end of the whole job is certain, and other pods may still need it.
  else if (livePods(state).some((other) => other !== pod && !isWithdrawn(state, other, nowMs))) return;
  else if (!pod.cancelled) yield { fact: { type: "cancelled", uid, why }, dueMs };
  else if (!state.isCancelled) yield { action: { type: "cancel", jobId: state.jobId } };
}

function isSpecSent({ sentRevision, report, revision }: LivePod): boolean {
  return Math.max(sentRevision, report?.revision ?? 0) >= revision || isTerminal(report?.status);
}

function canSendSpec({ policy, jobId }: Allocation, { report }: LivePod): boolean {
  return policy.hasLiveFiles || (policy.hasRemoteExec && report !== undefined && jobId !== undefined);
}

/** Takes updates and the delete to the job. */
export function* syncingSpec(state: Allocation, pod: LivePod): Generator<Step> {
  if (!isSubmitted(state) || state.absence) return;
  const { uid, revision, deletion } = pod;
  // With the new image at hand, the runner restarts a container once and without an error.
  const awaitsImage = !deletion && unstagedContainers(pod).length > 0 && pod.failedPull?.digest !== pod.digest;
  // A delete that an outage held up still gets its whole grace period.
  if (deletion && pod.stopSentMs === undefined && (isSpecSent(pod) || state.isSignalled))
    yield { fact: { type: "stopSent", uid } };
  if (!isSpecSent(pod) && !awaitsImage && canSendSpec(state, pod))
    yield { action: { type: "sendSpec", uid, revision } };
}

/** The quota is full, or the site lets nobody into a job. */
function isUnreachable(state: Allocation, pod: LivePod): boolean {
  const failure = state.failures[keyOf({ type: "sendSpec", uid: pod.uid })];
  return !isSpecSent(pod) && (!canSendSpec(state, pod) || (failure?.revision === pod.revision && !failure.isOffline));
}

/** The scheduler's means stop the whole job, so they are for when all of its pods have been deleted. */
export function* stopping(state: Allocation): Generator<Step> {
  const { jobId } = state;
  const pods = livePods(state);
  if (!isSubmitted(state) || jobId === undefined || state.absence || state.isCancelled) return;
  if (!pods.every(({ deletion }) => deletion)) return;
  // The runner takes the signal for a delete.
  if (!state.isSignalled && pods.some((pod) => isUnreachable(state, pod)))
    yield { action: { type: "terminate", jobId } };
  const stoppedMs = pods.map(({ deletion, stopSentMs = Number.POSITIVE_INFINITY }) =>
    deletion ? Math.max(deletion.atMs, stopSentMs) + deletion.gracePeriodSeconds * 1000 : 0,
  );
  const dueMs = Math.max(...stoppedMs) + STUCK_AFTER_MS;
  if (Number.isFinite(dueMs)) yield { action: { type: "cancel", jobId }, dueMs };
}
