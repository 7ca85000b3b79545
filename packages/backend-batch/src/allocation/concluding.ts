import { isTerminal } from "@podferry/core/status";
import { keyOf } from "./actions.ts";
import { explainEnding } from "./ending.ts";
import type { Step } from "./events.ts";
import { isArrayPool } from "./ids.ts";
import { type Absence, type Allocation, absenceFor, graceOf, isSubmitted, jobIdOf, type LivePod } from "./state.ts";

/**
 * The pod waits for spooled output that cannot be fetched, since ending would remove it. Only a delete gives it up,
 * unless the job was stopped from outside: that may have left none.
 */
function awaitsOutput(state: Allocation, { deletion }: LivePod): boolean {
  const ended = state.absence?.state;
  if (!state.policy.isSpooled || !ended?.needsCancel || state.isOutputFetched) return false;
  return !((deletion || ended.reason !== "JobExited") && state.failures[keyOf({ type: "fetchOutput" })]);
}

/** A notification only says "look now". Each query and each new connection says the same, so none is needed. */
export function* rereading(state: Allocation, pod: LivePod): Generator<Step> {
  const { absence, jobId, looks } = state;
  if (!state.submitBegan || (!absence && !state.policy.hasLiveFiles)) return;
  if (jobId !== undefined && awaitsOutput(state, pod)) yield { action: { type: "fetchOutput", jobId } };
  else if ((pod.lastRead?.look ?? 0) < looks)
    yield { action: { type: "readReport", uid: pod.uid, look: looks, absence } };
}

/** A shared file system can show the last report late, and a scheduler can call a job over while it still stops. */
function mayYetReport(
  { report, claim, cancelled, pod }: LivePod,
  { queries, state, firstMs, lastMs }: Absence,
): boolean {
  const mayHaveRun = claim === "runner" || state === undefined || state.reason === "JobExited";
  if (!report) return queries < 2 && !cancelled && mayHaveRun;
  if (isTerminal(report.status)) return queries < 2 && state === undefined;
  const stopMs = report.interrupted && state?.needsCancel ? graceOf(pod) * 1000 : 0;
  return queries < 2 || lastMs < firstMs + stopMs;
}

/** Only the runner's own report makes a pod succeed. A job that is gone says nothing until the report has been read. */
export function* concluding(state: Allocation, pod: LivePod): Generator<Step> {
  // The job's id is still to be learned from the submit, and is needed to clean up.
  if (!isSubmitted(state)) return;
  const { uid, report, cancelled } = pod;
  const absence = awaitsOutput(state, pod) ? undefined : absenceFor(state, pod);
  const areFilesBack = state.policy.hasLiveFiles || absence?.state !== undefined || (absence?.queries ?? 0) >= 2;
  if (report && isTerminal(report.status) && areFilesBack) {
    if (!report.interrupted || pod.deletion) return yield { fact: { type: "finished", uid } };
    if (cancelled) return yield { fact: { type: "failed", uid, why: cancelled } };
  }
  const mayYetAppear = state.stage.name === "unconfirmed" && !cancelled;
  if (!absence || mayYetAppear || mayYetReport(pod, absence)) return;
  if (cancelled) return yield { fact: { type: "failed", uid, why: cancelled } };
  // A held or requeued job could otherwise start the pod after it has been called Failed.
  if (!report && !pod.claim) return yield { action: { type: "revoke", uid } };
  if (!state.output) return yield { action: { type: "readStderr" } };
  const ending = explainEnding({ jobId: jobIdOf(state, pod), state: absence.state, report, ...state.output });
  // The end of a pool's job is never one pod's doing.
  const why =
    state.pool === undefined || isArrayPool(state.pool) ? ending : { ...ending, disruption: "TerminationByKubelet" };
  yield { fact: { type: "failed", uid, why, isJobsFault: true } };
}
