import { type Decision, DecisionBuilder } from "./actions.ts";
import type { Fact } from "./events.ts";
import type { Plan } from "./plan.ts";
import { decideProbes } from "./probing.ts";
import { decideStarts, hasCompleted } from "./starting.ts";
import { isLive, nextAttempt, type PodState, runningInstance, type Slot, slotsOf } from "./state.ts";
import { decideStop } from "./stopping.ts";

function dueTermination(
  decision: DecisionBuilder,
  plan: Plan,
  state: PodState,
  slots: readonly Slot[],
): Fact | undefined {
  if (state.termination) return undefined;
  // A grace period of 0 in the pod's spec still allows the stop signal. Only a forced delete skips it.
  const graceMs = Math.max(plan.graceMs, 1);
  if (hasCompleted(plan, state, slots)) return { type: "terminationBegan", cause: "completed", graceMs };
  const { deadlineMs } = state.revision;
  const overdue = deadlineMs !== undefined && decision.reached(state.startedAtMs + deadlineMs);
  return overdue ? { type: "terminationBegan", cause: "deadline", graceMs } : undefined;
}

function tendInstances(decision: DecisionBuilder, plan: Plan, state: PodState, slots: readonly Slot[]): void {
  for (const slot of slots) {
    const container = slot.planned.name;
    if (slot.launch) decision.actions.push({ type: "recover", container, attempt: nextAttempt(slot) });
    const instance = runningInstance(slot);
    if (!instance) continue;
    const target = { container, attempt: instance.attempt };
    decision.actions.push({ type: "wait", ...target });
    if (instance.postStart === "pending" && !instance.stop)
      decision.actions.push({ type: "hook", hook: "postStart", ...target });
    decideProbes(decision, slot.planned, instance, target);
    decideStop(decision, { plan, state, slots }, slot, instance);
  }
}

function advance(decision: DecisionBuilder, plan: Plan, state: PodState, slots: readonly Slot[]): void {
  const { sandbox } = state;
  switch (sandbox.stage) {
    case "absent":
      if (decision.reached(sandbox.retryAtMs))
        decision.actions.push({ type: "prepareSandbox", attempt: sandbox.attempt });
      return;
    case "ready":
      decision.actions.push({ type: "watchSandbox", attempt: sandbox.attempt });
      for (const limit of plan.sizeLimits ?? []) decision.actions.push({ type: "watchVolume", limit });
      decideStarts(decision, plan, state, slots);
      return;
    case "lost":
      if (!slots.some(isLive)) decision.actions.push({ type: "stopSandbox", attempt: sandbox.attempt });
      return;
    case "released":
      return;
  }
}

/** Depends on the state alone, not on how it was reached, so recovery is replay and one more call. */
export function decide(plan: Plan, state: PodState, nowMs: number): Decision {
  const decision = new DecisionBuilder(nowMs);
  if (state.finishedAtMs !== undefined) {
    if (state.sandbox.stage !== "released") decision.actions.push({ type: "release", attempt: state.sandbox.attempt });
    return decision;
  }
  const slots = slotsOf(plan, state);
  const termination = dueTermination(decision, plan, state, slots);
  if (termination) return { facts: [termination], actions: [] };
  tendInstances(decision, plan, state, slots);
  if (!state.termination) advance(decision, plan, state, slots);
  else if (!slots.some(isLive)) decision.facts.push({ type: "finished" });
  return decision;
}

/** Only what it takes to learn of exits, and the end of a pod that they have completed. No timer comes due. */
export function observe(plan: Plan, state: PodState): Decision {
  const { facts, actions } = decide(plan, state, Number.NEGATIVE_INFINITY);
  return {
    facts: facts.filter(({ type }) => type === "terminationBegan" || type === "finished"),
    actions: actions.filter(({ type }) => ["wait", "recover", "watchSandbox", "release"].includes(type)),
  };
}

/** What a delete adds to the journal: nothing, if the pod is already stopping at least as fast. */
export function deletion(plan: Plan, state: PodState, nowMs: number, gracePeriodSeconds?: number): Fact | undefined {
  if (state.finishedAtMs !== undefined || state.termination?.immediate) return undefined;
  const graceMs =
    gracePeriodSeconds === undefined ? Math.max(plan.graceMs, 1000) : Math.max(gracePeriodSeconds, 0) * 1000;
  if (graceMs > 0 && state.termination && state.termination.deadlineMs <= nowMs + graceMs) return undefined;
  return { type: "terminationBegan", cause: "deleted", graceMs };
}
