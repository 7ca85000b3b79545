import { backoffMs } from "@podferry/system/backoff";
import type { Step } from "./events.ts";
import { type Allocation, isSubmitted, type LivePod, livePods, unstagedContainers, vacancies } from "./state.ts";
import { isWithdrawn } from "./stopping.ts";

/** How long a failed pull shows as itself, before it shows as the back-off that follows. */
const SHOW_FAILURE_MS = 1000;

/** Images reach the submit host before the job is submitted, and again when an update names another. */
export function* pulling(state: Allocation, pod: LivePod): Generator<Step> {
  if (state.stage.name === "submitting" || state.absence || pod.deletion || pod.cancelled) return;
  if (unstagedContainers(pod).length === 0) return;
  const { uid, failedPull } = pod;
  if (failedPull?.digest !== pod.digest) return yield { pull: uid };
  const delayMs = backoffMs(failedPull.count, state.policy.pullBackoff);
  const showMs = Math.min(SHOW_FAILURE_MS, delayMs / 2);
  if (failedPull.isBackingOff) yield { pull: uid, dueMs: failedPull.atMs + delayMs };
  else yield { fact: { type: "pullBackedOff", uid }, dueMs: failedPull.atMs + showMs };
}

/** A pod that has been withdrawn must not get back the means to start. */
export function* restoring(state: Allocation): Generator<Step> {
  if (!state.isDirectoryPurged || !isSubmitted(state)) return;
  if (!livePods(state).some(({ claim, cancelled }) => cancelled || claim === "podferry"))
    yield { action: { type: "restore" } };
}

export function* submitting(state: Allocation, nowMs: number): Generator<Step> {
  const { stage } = state;
  const pods = livePods(state);
  if (pods.every((pod) => isWithdrawn(state, pod, nowMs))) return;
  // A job that may exist already must be found, whatever became of its images since.
  if (stage.name === "submitting") yield { action: { type: "submit", afterAttempt: stage.afterAttempt } };
  // sbatch can try for minutes, and then say that it submitted nothing.
  if (stage.name === "unconfirmed" && stage.command && stage.command.look < state.looks)
    yield { action: { type: "readSubmit", attempt: stage.command.attempt } };
  if (stage.name !== "staging") return;
  for (const { uid, obstacle } of pods)
    if (obstacle && !obstacle.isAnnounced) yield { fact: { type: "obstacleFound", uid } };
  if (vacancies(state) > 0) return;
  if (pods.every((pod) => pod.deletion || (!pod.obstacle && unstagedContainers(pod).length === 0)))
    yield { action: { type: "connect" } };
}
