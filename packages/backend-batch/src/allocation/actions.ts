import type { Backoff } from "@podferry/system/backoff";
import type { Absence, Allocation } from "./state.ts";

/** For an action that failed. */
export const RETRY: Backoff = { initialMs: 500, maxMs: 30_000 };

/** Each is safe to repeat, since a crash or a lost reply hides whether it was done. */
export type Action =
  /** Reaches the submit host. Until it answers, a pod can end without it. */
  | { readonly type: "connect" }
  | { readonly type: "submit"; readonly afterAttempt: number }
  | { readonly type: "readSubmit"; readonly attempt: number }
  /** Writes the job's directory again, after a purge. */
  | { readonly type: "restore" }
  /** Takes the run claim, which settles the race with a runner that is just starting. */
  | { readonly type: "revoke"; readonly uid: string }
  | { readonly type: "sendSpec"; readonly uid: string; readonly revision: number }
  | { readonly type: "readReport"; readonly uid: string; readonly look: number; readonly absence?: Absence }
  | { readonly type: "terminate" | "fetchOutput"; readonly jobId: string }
  /** Without an id, the job is found by the allocation's tag. */
  | { readonly type: "cancel"; readonly jobId?: string }
  | { readonly type: "readStderr" }
  /** Removes the pod's secrets, here and at the site. */
  | { readonly type: "cleanUp"; readonly uid: string; readonly isAtSite: boolean };

export function keyOf(action: Pick<Action, "type"> & { readonly uid?: string }): string {
  return `${action.type} ${action.uid ?? ""}`;
}

export function isSubmitting({ type }: Action): boolean {
  return type === "connect" || type === "submit";
}

/** These wait for a turn that all allocations share, and back off together. A pool's pod costs the scheduler nothing. */
export function needsTurn({ pool }: Allocation, action: Action): boolean {
  return pool === undefined && isSubmitting(action);
}
