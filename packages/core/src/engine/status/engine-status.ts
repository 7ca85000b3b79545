import type { Phase, PodStatus } from "../../contracts/index.ts";
import type { Plan } from "../lifecycle/plan.ts";
import { isEphemeral, type PodState, slotsOf } from "../lifecycle/state.ts";
import { timestamp } from "../text.ts";
import { type ConditionInputs, conditionsOf } from "./conditions.ts";
import { rowOf } from "./container-status.ts";
import { failureOf, finalPhaseOf, phaseOf } from "./phase.ts";
import { podStatusOf } from "./pod-status.ts";
import { closedRows, type Row } from "./row.ts";

function rowsOf(plan: Plan, state: PodState): Row[] {
  return slotsOf(plan, state).flatMap((slot) => (isEphemeral(slot) ? [] : rowOf(plan, state, slot)));
}

/** A final phase is held back until nothing runs any more. */
function livePhaseOf(phase: Phase, state: PodState): PodState["livePhase"] {
  return phase === "Pending" || phase === "Running" ? phase : state.livePhase;
}

function conditionInputsOf(plan: Plan, state: PodState): ConditionInputs {
  const { revision, finishedAtMs, termination, sandbox } = state;
  const rows = rowsOf(plan, state);
  if (finishedAtMs !== undefined) {
    const cutOff = failureOf(termination) !== undefined;
    const phase = cutOff ? "Failed" : finalPhaseOf(rows);
    return { rows: closedRows(rows, finishedAtMs, { cutOff }), phase, hasSandbox: false, revision };
  }
  return { rows, phase: livePhaseOf(phaseOf(rows), state), hasSandbox: sandbox.stage === "ready", revision };
}

/** Notes what later statuses need to know of this moment. */
export function withHistory(plan: Plan, state: PodState, nowMs: number): PodState {
  const inputs = conditionInputsOf(plan, state);
  // A kubelet fails a pod that was deleted while Pending only after it has made the conditions.
  const undeleted = { ...state, termination: undefined };
  const deletedPending = state.termination?.cause === "deleted" && phaseOf(rowsOf(plan, undeleted)) === "Pending";
  const conditions = conditionsOf(deletedPending ? { ...inputs, phase: "Pending" } : inputs, state.conditions, nowMs);
  return { ...state, livePhase: livePhaseOf(inputs.phase, state), conditions };
}

export function statusOf(plan: Plan, state: PodState): PodStatus {
  const ephemeral = state.revision.ephemeral && slotsOf(plan, state).filter(isEphemeral);
  return podStatusOf({
    ephemeral: ephemeral?.map((slot) => rowOf(plan, state, slot).status),
    ...conditionInputsOf(plan, state),
    ...(state.finishedAtMs !== undefined && failureOf(state.termination)),
    conditions: state.conditions,
    qosClass: plan.qosClass,
    startTime: timestamp(state.startedAtMs),
    podIp: state.sandbox.ip,
  });
}
