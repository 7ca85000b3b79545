import { podOf } from "@podferry/testkit";
import fc from "fast-check";
import { expect, test } from "vitest";
import { statusFromContainers } from "./foreign-status.ts";
import { endedStatus, rejectedStatus, waitingStatus } from "./outside-status.ts";

const pod = podOf({ initContainers: ["init"], containers: ["a", "b"] });
const ended = (name, exitCode) => ({ name, state: { terminated: { exitCode } } });
const running = (name) => ({ name, state: { running: {} } });
const after = (...replies) => replies.reduce((status, reply) => statusFromContainers(pod, reply, status, 0), undefined);

test("a success never hides a failure, in any order of reports and replies", () => {
  const reports = [ended("a", 1), ended("b", 0), running("a"), running("b"), { name: "a", state: {} }];
  fc.assert(
    fc.property(fc.shuffledSubarray(reports, { minLength: reports.length }), fc.nat(5), (order, cut) => {
      expect(after(order.slice(0, cut), order.slice(cut)).phase).toBe("Failed");
    }),
    { seed: 1 },
  );
});

test("an empty or partial reply ends nothing", () => {
  expect(after([]).phase).toBe("Pending");
  expect(after([running("a"), running("b")], [], [ended("a", 0)]).phase).toBe("Running");
});

test("init containers that a site never reports do not hold the phase, and get no invented state", () => {
  const status = after([], [ended("a", 0), ended("b", 0)]);
  expect(status.phase).toBe("Succeeded");
  expect(status.initContainerStatuses).toBeUndefined();
});

test("a container that backs off keeps the pod Running until it is reported as ended", () => {
  const backingOff = {
    name: "a",
    state: { waiting: { reason: "CrashLoopBackOff" } },
    lastState: { terminated: { exitCode: 1 } },
  };
  expect(after([backingOff, ended("b", 0)]).phase).toBe("Running");
  expect(after([backingOff, ended("b", 0)], [ended("a", 1)]).phase).toBe("Failed");
});

test("a pod ended from outside keeps known exits, and a final status stays", () => {
  const status = endedStatus(pod, after([ended("a", 0), running("b")]), { atMs: 0, reason: "Preempted" });
  expect(status).toMatchObject({ phase: "Failed", reason: "Preempted" });
  expect(status.containerStatuses.map(({ state }) => state.terminated.reason)).toEqual([
    "Completed",
    "ContainerStatusUnknown",
  ]);
  expect(endedStatus(pod, after([ended("a", 0), ended("b", 0)]), { atMs: 0 }).phase).toBe("Succeeded");
});

test("waiting and rejected pods say why", () => {
  const waiting = waitingStatus(pod, { startedAtMs: 0, containers: { a: { reason: "ErrImagePull" } } });
  expect(waiting.containerStatuses.map(({ state }) => state.waiting.reason)).toEqual([
    "ErrImagePull",
    "PodInitializing",
  ]);
  expect(rejectedStatus(pod, [{ field: "spec.x", message: "no" }], 0)).toMatchObject({
    phase: "Failed",
    message: "Pod was rejected: spec.x: no",
  });
});
