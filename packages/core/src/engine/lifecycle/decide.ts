import { Agenda, type Decision } from "./actions.ts";
import type { Fact } from "./events.ts";
import type { Plan } from "./plan.ts";
import { decideProbes } from "./probing.ts";
import { decideStarts, hasCompleted } from "./starting.ts";
import { isLive, nextAttempt, type PodState, runningInstance, type Slot, slotsOf } from "./state.ts";
import { decideStop } from "./stopping.ts";

function dueTermination(agenda: Agenda, plan: Plan, state: PodState, slots: readonly Slot[]): Fact | undefined {
  if (state.termination) return undefined;
  // A grace period of 0 in the pod's spec still allows the stop signal. Only a forced delete skips it.
  const graceMs = Math.max(plan.graceMs, 1);
  if (hasCompleted(plan, state, slots)) return { type: "terminationBegan", cause: "completed", graceMs };
  const { deadlineMs } = state.revision;
  const overdue = deadlineMs !== undefined && agenda.reached(state.startedAtMs + deadlineMs);
  return overdue ? { type: "terminationBegan", cause: "deadline", graceMs } : undefined;
}

function tendInstances(agenda: Agenda, plan: Plan, state: PodState, slots: readonly Slot[]): void {
  for (const slot of slots) {
    const container = slot.planned.name;
    if (slot.launch) agenda.actions.push({ type: "recover", container, attempt: nextAttempt(slot) });
    const instance = runningInstance(slot);
    if (!instance) continue;
    const target = { container, attempt: instance.attempt };
    agenda.actions.push({ type: "wait", ...target });
    if (instance.postStart === "pending" && !instance.stop)
      agenda.actions.push({ type: "hook", hook: "postStart", ...target });
    decideProbes(agenda, slot.planned, instance, target);
    decideStop(agenda, { plan, state, slots }, slot, instance);
  }
}

function advance(agenda: Agenda, plan: Plan, state: PodState, slots: readonly Slot[]): void {
  const { sandbox } = state;
  switch (sandbox.stage) {
    case "absent":
      if (agenda.reached(sandbox.retryAtMs)) agenda.actions.push({ type: "prepareSandbox", attempt: sandbox.attempt });
      return;
    case "ready":
      agenda.actions.push({ type: "watchSandbox", attempt: sandbox.attempt });
      for (const limit of plan.sizeLimits ?? []) agenda.actions.push({ type: "watchVolume", limit });
      decideStarts(agenda, plan, state, slots);
      return;
    case "lost":
      if (!slots.some(isLive)) agenda.actions.push({ type: "stopSandbox", attempt: sandbox.attempt });
      return;
    case "released":
      return;
  }
}

/** Depends on the state alone, not on how it was reached, so recovery is replay and one more call. */
export function decide(plan: Plan, state: PodState, nowMs: number): Decision {
  const agenda = new Agenda(nowMs);
  if (state.finishedAtMs !== undefined) {
    if (state.sandbox.stage !== "released") agenda.actions.push({ type: "release", attempt: state.sandbox.attempt });
    return agenda;
  }
  const slots = slotsOf(plan, state);
  const termination = dueTermination(agenda, plan, state, slots);
  if (termination) return { facts: [termination], actions: [] };
  tendInstances(agenda, plan, state, slots);
  if (!state.termination) advance(agenda, plan, state, slots);
  else if (!slots.some(isLive)) agenda.facts.push({ type: "finished" });
  return agenda;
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
