import { expect, test } from "vitest";
import { PodSpans } from "./pod-spans.ts";

const T = Date.parse("2026-01-01T00:00:00Z");
const at = (seconds) => new Date(T + seconds * 1000).toISOString();
const event = (seconds, reason, message = "") => [
  seconds,
  { type: "event", event: { uid: "u", atMs: T + seconds * 1000, reason, message, fieldPath: "spec.containers{app}" } },
];
const report = (status) => ({
  uid: "u",
  name: "p",
  namespace: "n",
  jobId: "7",
  status: { phase: "Pending", startTime: at(0), ...status },
});
const exited = (id, from, to, exitCode) => ({
  terminated: { containerID: id, startedAt: at(from), finishedAt: at(to), exitCode, reason: "Error" },
});
const withApp = (phase, state, lastState) =>
  report({ phase, hostIP: "192.0.2.1", containerStatuses: [{ name: "app", state, lastState }] });

function spansOf(...story) {
  const spans = new PodSpans();
  const all = story.flatMap(([seconds, change]) =>
    spans.next(change.type ? change : { type: "status", pod: change }, T + seconds * 1000),
  );
  return all.map(({ name, startMs, endMs, error }) => [name, (startMs - T) / 1000, (endMs - T) / 1000, error]);
}

test("a pod's trace has its pull, its wait in the queue, and each run of a container once", () => {
  const [first, second] = [exited("a", 61, 70, 1), exited("b", 80, 90, 0)];
  expect(
    spansOf(
      [0.2, report({})],
      event(0.5, "Pulling", 'Pulling image "x:1"'),
      event(9, "Pulled", 'Successfully pulled image "x:1" in 8s'),
      event(10, "JobSubmitted"),
      [60, withApp("Pending")],
      event(61.5, "Started"),
      [70.25, withApp("Running", first)],
      [71, withApp("Running", { waiting: {} }, first)],
      [500, withApp("Succeeded", second, first)],
      [501, withApp("Succeeded", second, first)],
    ),
  ).toEqual([
    ["pull", 0.5, 9, undefined],
    ["queue", 10, 60, undefined],
    ["container app", 61.5, 70.25, "Error"],
    ["container app", 80, 90, undefined],
    ["pod", 0.2, 500, undefined],
  ]);
});

test("a restart repeats no span", () => {
  const [first, second] = [exited("a", 1, 2, 1), exited("b", 3, 4, 1)];
  const snapshot = { type: "snapshot", pods: [withApp("Running", { running: {} }, first)] };
  expect(spansOf([3, snapshot], [9, withApp("Failed", second, first)]).map(([name, from]) => [name, from])).toEqual([
    ["container app", 3],
    ["pod", 0],
  ]);
});
