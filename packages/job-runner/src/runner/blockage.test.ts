import { expect, test } from "vitest";
import { blockageOf } from "./blockage.ts";

const spec = { initContainers: [{ name: "sidecar", restartPolicy: "Always" }] };
const waiting = (reason) => ({ waiting: { reason, message: "it lacks something" } });
const [running, lacking] = [{ running: {} }, waiting("CreateContainerConfigError")];

test.each([
  ["a pod whose only container lacks something", { a: lacking }, "True", "container a: it lacks something"],
  ["one in which only a sidecar runs", { sidecar: running, a: lacking }, "True", "container a: it lacks something"],
  ["one whose volume is missing", { a: waiting("ContainerCreating") }, "False", "no such path"],
  ["one whose volume has come", { a: waiting("ContainerCreating") }, "True", undefined],
  ["one in which another container runs", { a: lacking, b: running }, "True", undefined],
  ["or is about to run again", { a: lacking, b: waiting("CrashLoopBackOff") }, "True", undefined],
])("the blockage of %s", (_, states, hasSandbox, expected) => {
  const containerStatuses = Object.entries(states).map(([name, state]) => ({ name, state }));
  const conditions = [{ type: "PodReadyToStartContainers", status: hasSandbox }];
  expect(blockageOf(spec, { containerStatuses, conditions }, "no such path")).toBe(expected);
});
