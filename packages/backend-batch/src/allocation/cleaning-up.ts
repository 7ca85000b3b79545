import type { Step } from "./events.ts";
import type { Allocation } from "./state.ts";

/** Takes each ended pod's secrets away, and after the last pod the job. */
export function* cleaningUp(state: Allocation): Generator<Step> {
  const { stage, pods, submitBegan = false, policy } = state;
  const left = pods.filter(({ final, cleanedUp }) => final && !cleanedUp);
  for (const { uid, images } of left)
    yield { action: { type: "cleanUp", uid, isAtSite: submitBegan || images !== undefined } };
  if (stage.name !== "draining") return;
  // A spooled job stays in the queue with its inputs, secrets among them.
  const mayLinger = submitBegan && (policy.isSpooled || pods.some(({ endedByRunner }) => !endedByRunner));
  if (mayLinger && !state.isCancelled) yield { action: { type: "cancel", jobId: state.jobId } };
  else if (left.length === 0) yield { fact: { type: "drained" } };
}
