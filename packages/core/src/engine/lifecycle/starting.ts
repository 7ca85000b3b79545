import type { DecisionBuilder } from "./actions.ts";
import type { Plan } from "./plan.ts";
import { failedProbe, isReady, isStarted } from "./probing.ts";
import { initFailed, restartDelayMs, willRestart } from "./restarts.ts";
import { isEphemeral, isLive, nextAttempt, type PodState, type Slot } from "./state.ts";

/** How long `ErrImagePull` shows before `ImagePullBackOff`, unless the back-off is shorter. */
const PULL_ERROR_SHOWN_MS = 2000;

function hasRunIn(sandboxAttempt: number, { launch, current }: Slot): boolean {
  return launch !== undefined || current?.sandboxAttempt === sandboxAttempt;
}

function mayRunAgain({ planned, current }: Slot): boolean {
  return !current?.ending || willRestart(planned, current);
}

function letsNextStart({ planned, current, launch }: Slot): boolean {
  if (launch) return false;
  if (planned.role === "sidecar") return isStarted(planned, current);
  return current?.ending !== undefined && !initFailed(current.ending);
}

function sidecarPolicyAllows({ sidecarPolicy }: Plan, earlier: readonly Slot[], next: Slot): boolean {
  const sidecars = earlier.filter(({ planned }) => planned.role === "sidecar");
  const strict = sidecarPolicy === "strict" || sidecarPolicy === "strict-ready";
  const ready = (sidecarPolicy === "ready" || sidecarPolicy === "strict-ready") && next.planned.role === "app";
  return sidecars.every(
    ({ planned, current }) => (!strict || isStarted(planned, current)) && (!ready || isReady(planned, current)),
  );
}

/** The containers that the order of init containers lets run now, in spec order. */
function admittedSlots(plan: Plan, state: PodState, slots: readonly Slot[]): Slot[] {
  const apps = slots.filter(({ planned }) => planned.role === "app");
  const furthest = slots.findLastIndex((slot) => hasRunIn(state.sandbox.attempt, slot));
  const reached = slots.slice(0, furthest + 1);
  const sidecars = reached.filter(({ planned }) => planned.role === "sidecar");
  const gate = slots[furthest];
  const next = slots[furthest + 1];
  if (gate?.planned.role === "app" || !next) return [...sidecars, ...apps.filter(mayRunAgain)];
  if (gate && !letsNextStart(gate))
    return gate.planned.role === "init" && mayRunAgain(gate) ? [...sidecars, gate] : sidecars;
  if (!sidecarPolicyAllows(plan, reached, next)) return sidecars;
  return next.planned.role === "app" ? [...sidecars, ...apps.filter(mayRunAgain)] : [...sidecars, next];
}

function isDue(decision: DecisionBuilder, plan: Plan, slot: Slot): boolean {
  const { obstacle, current, planned } = slot;
  if (obstacle?.reason === "ErrImagePull" && decision.nowMs < obstacle.retryAtMs) {
    const shownMs = Math.min(PULL_ERROR_SHOWN_MS, (obstacle.retryAtMs - obstacle.atMs) / 2);
    if (decision.reached(obstacle.atMs + shownMs)) {
      decision.facts.push({ type: "pullBackedOff", container: planned.name, attempt: nextAttempt(slot) });
    }
  }
  if (obstacle) return decision.reached(obstacle.retryAtMs);
  const delayMs = restartDelayMs(slot, slot.image, plan.backoff);
  return !current?.ending || delayMs === 0 || decision.reached(current.ending.finishedAtMs + delayMs);
}

function awaitsPostStart({ planned, launch, current }: Slot): boolean {
  return launch ? planned.hasPostStart : current?.postStart === "pending" && !current.ending;
}

function decideStart(decision: DecisionBuilder, plan: Plan, slot: Slot): boolean {
  const starts = !isLive(slot) && isDue(decision, plan, slot);
  if (starts) decision.actions.push({ type: "start", container: slot.planned.name, attempt: nextAttempt(slot) });
  return starts;
}

/** As on a kubelet, each container waits for the pull and the postStart hook of those before it, and for nothing else. */
export function decideStarts(decision: DecisionBuilder, plan: Plan, state: PodState, slots: readonly Slot[]): void {
  const regular = slots.filter((slot) => !isEphemeral(slot));
  for (const slot of admittedSlots(plan, state, regular)) {
    if (awaitsPostStart(slot)) break;
    if (decideStart(decision, plan, slot)) return;
  }
  // A start that is under way has checked its mounts without knowing of the newcomer.
  if (regular.some(({ launch }) => launch)) return;
  for (const slot of slots) if (isEphemeral(slot) && !slot.current) decideStart(decision, plan, slot);
}

/** Still running, but about to be stopped by a probe and not restarted. */
function isCondemned({ planned, current }: Slot): boolean {
  if (!current || current.ending || current.stop) return false;
  const neverRestarts = planned.restartPolicy === "Never" && planned.restartRules.length === 0;
  return neverRestarts && failedProbe(planned, current) !== undefined;
}

/** An init container has failed for good, or no app is worth keeping. */
export function hasCompleted(plan: Plan, state: PodState, slots: readonly Slot[]): boolean {
  if (state.sandbox.stage === "lost" && plan.restartPolicy === "Never" && slots.some(({ current }) => current))
    return true;
  const failedInit = slots.some(
    (slot) =>
      slot.planned.role === "init" && slot.current?.ending && initFailed(slot.current.ending) && !mayRunAgain(slot),
  );
  return failedInit || slots.every((slot) => slot.planned.role !== "app" || !mayRunAgain(slot) || isCondemned(slot));
}
