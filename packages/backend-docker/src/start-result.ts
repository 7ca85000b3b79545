import type { StartResult } from "@podferry/core";
import type { Inspection } from "./containers.ts";

/** Docker notices these on starting. A kubelet's runtime does so on creating, where they do not count as a run. */
const CREATION_FAULT = /unable to find (user|group)|cannot join|non.running container|No such container/i;

/** Docker 26 gives up a start whose caller has gone, as when podferry is killed. It does so only before the command. */
const CALLER_GONE = /context canceled/;

/** Of a start that Docker has just answered. A failed start leaves the status "created", with an error. */
export function answeredStart({ Id, State }: Inspection): StartResult | undefined {
  const id = `docker://${Id}`;
  const startedAtMs = Date.parse(State.StartedAt);
  if (startedAtMs > 0) return { outcome: "started", id, startedAtMs };
  return State.Error && !CREATION_FAULT.test(State.Error) ? { outcome: "failed", id, message: State.Error } : undefined;
}

/** Nothing, if no start has been carried through. */
export function startResult(found: Inspection): StartResult | undefined {
  const result = answeredStart(found);
  return result?.outcome === "failed" && CALLER_GONE.test(result.message) ? undefined : result;
}
