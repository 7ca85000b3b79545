import { backoffMs } from "@podferry/system/backoff";
import { type Action, keyOf, needsTurn, RETRY } from "./actions.ts";
import { cleaningUp } from "./cleaning-up.ts";
import { concluding, rereading } from "./concluding.ts";
import type { Fact, Step } from "./events.ts";
import { pulling, restoring, submitting } from "./starting.ts";
import { type Allocation, livePods } from "./state.ts";
import { stopping, syncingSpec, withdrawing } from "./stopping.ts";

export interface Decision {
  /** One at a time: record the fact or perform the action, then decide again. */
  readonly next?: { readonly fact: Fact } | { readonly action: Action };
  /** The pods whose images should be on their way. Pulls run beside the actions. */
  readonly pulls: readonly string[];
  readonly wantsTurn: boolean;
  /** When to decide again, if nothing happens first. */
  readonly wakeAtMs?: number;
}

/** Every rule looks at the state alone, so whatever was missed or lost is made up for by the next decision. */
export function decide(state: Allocation, nowMs: number): Decision {
  const pods = livePods(state);
  const steps = [
    ...restoring(state),
    ...pods.flatMap((pod) => [
      ...concluding(state, pod),
      ...withdrawing(state, pod, nowMs),
      ...pulling(state, pod),
      ...syncingSpec(state, pod),
    ]),
    ...stopping(state),
    ...cleaningUp(state),
    ...pods.flatMap((pod) => [...rereading(state, pod)]),
    // Last, because it may have to wait for its turn.
    ...submitting(state, nowMs),
  ];
  const due = steps.filter((step) => dueMsOf(state, step) <= nowMs);
  const later = steps.map((step) => dueMsOf(state, step)).filter((dueMs) => dueMs > nowMs);
  return {
    next: due.find((step) => "fact" in step || "action" in step),
    pulls: due.flatMap((step) => ("pull" in step ? [step.pull] : [])),
    wantsTurn: due.some((step) => "action" in step && needsTurn(state, step.action)),
    wakeAtMs: later.length > 0 ? Math.min(...later) : undefined,
  };
}

function dueMsOf({ failures }: Allocation, step: Step): number {
  const failure = "action" in step ? failures[keyOf(step.action)] : undefined;
  return Math.max(step.dueMs ?? 0, failure ? failure.atMs + backoffMs(failure.count, RETRY) : 0);
}
