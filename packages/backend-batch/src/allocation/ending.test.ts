import { applyPodDefaults } from "@podferry/manifest";
import { expect, test } from "vitest";
import { explainEnding, failedStatus } from "./ending.ts";

const exited = { reason: "JobExited", message: "job 7 exited with code 0" };
const evidence = { jobId: "7", state: undefined, report: {}, stderr: "", written: undefined };

test.each([
  [
    "the scheduler's own reason wins",
    { state: { reason: "JobTimedOut" }, report: { interrupted: true } },
    "JobTimedOut",
  ],
  [
    "the job's output says more than an exit",
    { state: exited, written: { reason: "JobOutOfMemory" } },
    "JobOutOfMemory",
  ],
  ["a signal of unknown origin is a cancel", { state: exited, report: { interrupted: true } }, "JobCancelled"],
  ["exit code 0 without a final status is a loss", { state: exited }, "JobLost"],
  ["a job that ended before the pod began failed to launch", { state: exited, report: undefined }, "JobLaunchFailed"],
  ["so did a forgotten one that complained", { report: undefined, stderr: "no node" }, "JobLaunchFailed"],
  ["a forgotten, silent job is lost", { report: undefined }, "JobLost"],
])("%s", (_, seen, reason) => {
  expect(explainEnding({ ...evidence, ...seen }).reason).toBe(reason);
});

test("containers that exit 0 on the scheduler's signal do not make the pod a success", () => {
  const pod = applyPodDefaults({ metadata: { name: "p" }, spec: { containers: [{ name: "app", image: "x" }] } });
  const containerStatuses = [{ name: "app", state: { terminated: { exitCode: 0, reason: "Completed" } } }];
  expect(failedStatus(pod, { phase: "Succeeded", containerStatuses }, { reason: "JobPreempted" }, 0)).toMatchObject({
    phase: "Failed",
    reason: "JobPreempted",
    containerStatuses,
  });
});

test.each([
  ["JobOutOfMemory", "OOMKilled"],
  ["JobNodeLost", "ContainerStatusUnknown"],
])("after %s, what was running is %s, and what had ended stays as it was", (reason, shown) => {
  const spec = {
    initContainers: [{ name: "sidecar", restartPolicy: "Always" }],
    containers: [{ name: "a" }, { name: "b" }],
  };
  const running = (name) => ({ name, ready: true, started: true, state: { running: { startedAt: "then" } } });
  const done = { name: "b", state: { terminated: { exitCode: 0, reason: "Completed" } } };
  const last = {
    phase: "Running",
    initContainerStatuses: [running("sidecar")],
    containerStatuses: [running("a"), done],
  };
  const ended = { ready: false, state: { terminated: { exitCode: 137, reason: shown, startedAt: "then" } } };
  expect(failedStatus({ metadata: {}, spec }, last, { reason }, 0)).toMatchObject({
    initContainerStatuses: [ended],
    containerStatuses: [ended, done],
  });
});
