import type { DecisionBuilder } from "./actions.ts";
import type { Target } from "./events.ts";
import type { Plan } from "./plan.ts";
import { failedProbe, isStarted } from "./probing.ts";
import { type Instance, isEphemeral, isLive, type PodState, type Slot, type Stop, type StopCause } from "./state.ts";

/** However much of the grace period the hook used, the process gets this long after its stop signal. */
const MINIMUM_GRACE_MS = 2000;

function causeToStop(state: PodState, { planned, image }: Slot, instance: Instance): StopCause | undefined {
  if (state.termination || state.sandbox.stage === "lost") return "pod";
  if (instance.postStart === "failed") return "postStart";
  const followsImage = planned.role === "app" || (planned.role === "sidecar" && isStarted(planned, instance));
  if (followsImage && instance.image !== image) return "imageChanged";
  return failedProbe(planned, instance);
}

/** Sidecars outlast the apps, and end in the reverse of their order. */
function waitsForOthers(slot: Slot, stop: Stop, slots: readonly Slot[]): boolean {
  if (stop.cause !== "pod" || slot.planned.role !== "sidecar") return false;
  return slots
    .slice(slots.indexOf(slot) + 1)
    .some((later) => later.planned.role !== "init" && !isEphemeral(later) && isLive(later));
}

export function decideStop(
  decision: DecisionBuilder,
  { plan, state, slots }: { readonly plan: Plan; readonly state: PodState; readonly slots: readonly Slot[] },
  slot: Slot,
  instance: Instance,
): void {
  const target: Target = { container: slot.planned.name, attempt: instance.attempt };
  const { stop } = instance;
  const { termination } = state;
  if (!stop) {
    const cause = causeToStop(state, slot, instance);
    if (!cause) return;
    const probe = cause === "startup" || cause === "liveness" ? slot.planned.probes[cause] : undefined;
    const deadlineMs = termination?.deadlineMs ?? decision.nowMs + (probe ?? plan).graceMs;
    decision.facts.push({ type: "stopBegan", cause, deadlineMs, ...target });
    return;
  }
  if (stop.killed) return;
  const deadlineMs = Math.min(stop.deadlineMs, termination?.deadlineMs ?? Number.POSITIVE_INFINITY);
  const killAtMs =
    stop.signalledAtMs === undefined ? undefined : Math.max(deadlineMs, stop.signalledAtMs + MINIMUM_GRACE_MS);
  if (termination?.immediate || (killAtMs !== undefined && decision.reached(killAtMs))) {
    decision.actions.push({ type: "signal", signal: "kill", ...target });
  } else if (killAtMs === undefined) {
    const needsHook = slot.planned.hasPreStop && !stop.preStopDone;
    const held = (needsHook || waitsForOthers(slot, stop, slots)) && !decision.reached(deadlineMs);
    if (!held) decision.actions.push({ type: "signal", signal: "stop", ...target });
    else if (needsHook) decision.actions.push({ type: "hook", hook: "preStop", ...target });
  }
}
