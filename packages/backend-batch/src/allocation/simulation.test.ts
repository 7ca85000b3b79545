import { expect, test } from "vitest";
import { playHistory } from "../../test/simulation/history.ts";
import { decide } from "./decide.ts";
import { reduce } from "./reduce.ts";

function play(count, machine) {
  return new Set(Array.from({ length: count }, (_, seed) => playHistory(seed, machine)).flat());
}

test("10,000 histories with crashes, lost replies and stale reads double, lose and leak nothing", () => {
  // Were one of these missing, the histories would have stopped reaching its rule.
  expect([...play(10_000, { decide, reduce })].sort()).toEqual([
    ...[
      "DeadlineExceeded",
      "Failed",
      "GangIncomplete",
      "GangMemberFailed",
      "JobCancelled",
      "JobLaunchFailed",
      "JobLost",
      "JobNodeLost",
      "JobPreempted",
    ],
    ...["JobRejected", "JobRequeued", "SubmitOutcomeUnknown", "Succeeded"],
  ]);
}, 300_000);

const withEvent = (change) => ({ decide, reduce: (state, event) => reduce(state, change(event, state)) });

// The first two were in podferry. The others are the mistakes that a batch backend invites.
test.each([
  [
    "queries that missed a late job still count once it has reported",
    /lost: (a pod was called ended while it ran|the runner's final status|a pod failed for no cause)/,
    {
      decide,
      reduce(state, event) {
        const after = reduce(state, event);
        return event.type === "queried" || after.absence === state.absence
          ? after
          : { ...after, absence: state.absence };
      },
    },
  ],
  [
    "a running pod's report is read only when a notification comes",
    /lost: a running pod's status is stale/,
    withEvent((event, { absence }) => (event.read && !absence ? { ...event, report: undefined } : event)),
  ],
  [
    "a submit that got no answer is made again",
    /doubled/,
    withEvent((event) => (event.outcome?.outcome === "unknown" ? { ...event, outcome: { outcome: "retry" } } : event)),
  ],
  [
    "a pod is called ended without taking its run claim",
    /lost: a pod (started after it was called ended|was called ended while it ran)/,
    withEvent((event) => (event.type === "claimed" ? { ...event, by: "podferry" } : event)),
  ],
  [
    "a clean-up that failed is not repeated",
    /leaked/,
    withEvent((event) => (event.action?.type === "cleanUp" ? { ...event.action, type: "cleanedUp" } : event)),
  ],
])("the simulation finds the bug that %s", (_, finding, machine) => {
  expect(() => play(10_000, machine)).toThrow(finding);
});
