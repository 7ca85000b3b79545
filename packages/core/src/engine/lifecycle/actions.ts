import type { Fact, HookKind, Target } from "./events.ts";
import type { ProbeKind, SizeLimit } from "./plan.ts";

export type Action =
  | { readonly type: "prepareSandbox" | "watchSandbox" | "stopSandbox"; readonly attempt: number }
  /** Stops the sandbox of a finished pod, and removes its volumes and secrets. */
  | { readonly type: "release"; readonly attempt: number }
  /** Measures the volume again and again, and has an outcome only once that is an eviction. */
  | { readonly type: "watchVolume"; readonly limit: SizeLimit }
  /** `start` pulls, resolves, stores `launching` and starts. `recover` finds out how a cut-off start ended. */
  | (Target & { readonly type: "start" | "recover" | "wait" })
  | (Target & { readonly type: "hook"; readonly hook: HookKind })
  | (Target & { readonly type: "probe"; readonly probe: ProbeKind })
  | (Target & { readonly type: "signal"; readonly signal: "stop" | "kill" });

export interface Decision {
  /** To record at once, before deciding again. */
  readonly facts: readonly Fact[];
  /** All that should be under way now. An action stays listed until its outcome is recorded or it is no longer wanted. */
  readonly actions: readonly Action[];
  readonly wakeAtMs?: number;
}

/** Equal for two actions if the second is the first, still under way. */
export function actionKey(action: Action): string {
  switch (action.type) {
    case "prepareSandbox":
    case "watchSandbox":
    case "stopSandbox":
    case "release":
      return `${action.type}/${action.attempt}`;
    case "watchVolume":
      return `watchVolume/${action.limit.volume}`;
    case "start":
    case "recover":
      return `start/${action.container}/${action.attempt}`;
    case "wait":
      return `wait/${action.container}/${action.attempt}`;
    case "hook":
      return `${action.hook}/${action.container}/${action.attempt}`;
    case "probe":
      return `${action.probe}/${action.container}/${action.attempt}`;
    case "signal":
      return `${action.signal}/${action.container}/${action.attempt}`;
  }
}

/** Collects one decision. */
export class DecisionBuilder implements Decision {
  readonly facts: Fact[] = [];
  readonly actions: Action[] = [];
  wakeAtMs: number | undefined;

  constructor(readonly nowMs: number) {}

  /** Whether that time has come. If not, the decision asks to be woken then. */
  reached(atMs: number): boolean {
    if (atMs <= this.nowMs) return true;
    this.wakeAtMs = Math.min(this.wakeAtMs ?? atMs, atMs);
    return false;
  }
}
