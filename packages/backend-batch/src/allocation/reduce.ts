import { isSubmitting, keyOf, needsTurn, RETRY } from "./actions.ts";
import type { Event, JobFact } from "./events.ts";
import { reducePod } from "./reduce-pod.ts";
import { type Allocation, isOver, isSubmitted, livePods, type Stage, vacancies } from "./state.ts";

type Wait = { readonly reason?: string; readonly startsAtMs?: number };
type Of<Type extends JobFact["type"]> = Extract<Event, { type: Type }>;

/** Returns `state` itself where the event is no news. */
export function reduce(state: Allocation, event: Event): Allocation {
  if (!("uid" in event)) return reduceJob(state, event);
  const before = state.pods.find(({ uid }) => uid === event.uid);
  const after = before && reducePod(state, before, event);
  if (!after || after === before) return state;
  return advance({ ...state, pods: state.pods.map((pod) => (pod === before ? after : pod)) }, event.atMs);
}

/** What its pods say of the allocation's stage. */
export function advance(state: Allocation, atMs: number): Allocation {
  const { stage, pods } = state;
  if (isOver(state)) return state;
  if (livePods(state).length === 0) return { ...state, stage: { name: "draining" }, isCancelled: false };
  if (!isSubmitted(state))
    return state.submitBegan && pods.some(({ cancelled }) => cancelled)
      ? advance({ ...state, stage: { name: "unconfirmed", sinceMs: atMs } }, atMs)
      : state;
  if (stage.name === "running" || !pods.some(({ report, claim }) => report || claim === "runner")) return state;
  // Queries that missed the job of an unanswered submit before it appeared do not show that it has gone.
  return { ...state, stage: { name: "running" }, absence: stage.name === "unconfirmed" ? undefined : state.absence };
}

function reduceJob(state: Allocation, event: JobFact & Event): Allocation {
  const { stage } = state;
  switch (event.type) {
    case "heldBack":
      if (stage.name !== "staging" || (stage.isQueueFull ?? false) === event.isQueueFull) return state;
      return { ...state, stage: { ...stage, isQueueFull: event.isQueueFull } };
    case "joined":
      return advance({ ...state, pods: [...state.pods, event.member], joinedAtMs: event.atMs }, event.atMs);
    case "left":
      return { ...state, pods: state.pods.filter(({ uid }) => uid !== event.member) };
    case "submitBegan":
      if (stage.name !== "staging" || vacancies(state) > 0) return state;
      return { ...state, submitBegan: true, stage: { name: "submitting", afterAttempt: stage.afterAttempt } };
    case "submitAnswered":
      return advance(submitAnswered(state, event), event.atMs);
    case "queried":
      return isSubmitted(state) ? queried(state, event) : state;
    case "reconnected":
      return stage.name === "ended" || !(state.submitBegan || isOver(state))
        ? state
        : { ...state, looks: state.looks + 1, failures: {} };
    case "directoryPurged":
    case "restored":
      return { ...state, isDirectoryPurged: event.type === "directoryPurged" };
    case "jobSignalled":
      return { ...state, isSignalled: true };
    case "jobCancelled":
      return { ...state, isCancelled: true };
    case "outputFetched":
      return { ...state, isOutputFetched: true, looks: state.looks + 1 };
    case "stderrRead":
      return { ...state, output: { stderr: event.stderr, written: event.written } };
    case "drained":
      return { ...state, stage: { name: "ended" } };
    case "actionFailed":
      if (needsTurn(state, event.action)) return { ...state, delay: event.message };
      return actionFailed(isSubmitting(event.action) ? { ...state, delay: event.message } : state, event);
  }
}

function submitAnswered(before: Allocation, { attempt, outcome, revisions, atMs }: Of<"submitAnswered">): Allocation {
  // A query or a report has shown the job while its claim was being read.
  if (before.stage.name !== "submitting" && before.stage.name !== "unconfirmed") return before;
  // Files that travel with the job may have left with an earlier attempt.
  const sent = before.policy.hasLiveFiles ? revisions : undefined;
  const pods = before.pods.map((pod) => ({ ...pod, sentRevision: sent?.[pod.uid] ?? pod.sentRevision }));
  const sinceMs = before.stage.name === "unconfirmed" ? before.stage.sinceMs : atMs;
  // Queries that missed a job before its submit had ended say nothing of it.
  const state = { ...before, pods, absence: outcome ? undefined : before.absence };
  switch (outcome?.outcome) {
    case undefined: {
      const command = { attempt, look: state.looks };
      return {
        ...state,
        stage: { name: "unconfirmed", sinceMs, message: "the submit command has not ended", command },
      };
    }
    case "accepted":
      return { ...state, stage: { name: "queued" }, jobId: outcome.id };
    case "retry":
      return { ...state, stage: { name: "staging", afterAttempt: attempt }, delay: outcome.message };
    case "unknown":
      return { ...state, stage: { name: "unconfirmed", sinceMs, message: outcome.message } };
    case "invalid": {
      const why = { reason: "JobRejected", message: outcome.message, rejected: true };
      return {
        ...state,
        pods: state.pods.map((pod) => reducePod(state, pod, { type: "failed", uid: pod.uid, why, atMs })),
      };
    }
  }
}

/** The scheduler's estimate moves with every cycle, and each change is a write to the API server. */
function isSameWait(shown: Wait, seen: Wait, atMs: number): boolean {
  const [was = 0, now = 0] = [shown.startsAtMs, seen.startsAtMs];
  const isNear = was > atMs && Math.abs(now - was) < Math.max(5 * 60_000, (was - atMs) / 10);
  return shown.reason === seen.reason && (was === now || isNear);
}

function queried(state: Allocation, { job, atMs }: Of<"queried">): Allocation {
  const was = state.stage;
  const seen = job?.state;
  const isQueued = seen?.phase === "queued" && was.name !== "running";
  if (isQueued && was.name === "queued" && !state.absence && isSameWait(was, seen, atMs)) return state;
  const stage: Stage = isQueued
    ? { name: "queued", reason: seen.reason, startsAtMs: seen.startsAtMs }
    : seen
      ? { name: "running" }
      : was;
  // A job that is listed again was only missed before.
  const earlier = job && !state.absence?.state ? undefined : state.absence;
  const ended = seen?.phase === "ended" && !seen.stopping ? seen : undefined;
  const absence =
    ended || !seen
      ? { queries: (earlier?.queries ?? 0) + 1, firstMs: earlier?.firstMs ?? atMs, lastMs: atMs, state: ended }
      : undefined;
  return {
    ...state,
    ...{ stage, absence, jobId: state.jobId ?? job?.id, looks: state.looks + (isQueued ? 0 : 1) },
    output: absence && state.output,
    // A cancel by tag has missed a job that appeared after it.
    isCancelled: state.isCancelled && (state.jobId !== undefined || !job),
  };
}

function actionFailed(state: Allocation, { action, message, isOffline, atMs }: Of<"actionFailed">): Allocation {
  const last = state.failures[keyOf(action)];
  // As with a container's back-off, a quiet spell forgives earlier failures.
  const count = last && atMs - last.atMs < 4 * RETRY.maxMs ? last.count + 1 : 1;
  return { ...state, failures: { ...state.failures, [keyOf(action)]: { ...action, count, atMs, message, isOffline } } };
}
