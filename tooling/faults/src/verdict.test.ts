import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { filesWithSecret, pathsOfPods, pathsUnder } from "./leftovers.ts";
import { isInterrupted, startViolations, statusViolations } from "./verdict.ts";

const dir = mkdtempSync(join(tmpdir(), "podferry-verdict-"));
afterAll(() => rmSync(dir, { recursive: true }));

const workload = { name: "pod", phase: "Failed", expected: { a: { starts: 1, exitCode: 3 } } };
const ended = (phase, exitCode, restartCount = 0) => ({
  phase,
  containerStatuses: [{ name: "a", restartCount, state: { terminated: { exitCode } } }],
});

test("a wrong phase, exit code or restart count is caught, and so is a lost pod", () => {
  expect(statusViolations(workload, ended("Failed", 3))).toEqual([]);
  for (const status of [ended("Succeeded", 3), ended("Failed", 137), ended("Failed", 3, 1), undefined]) {
    expect(statusViolations(workload, status)).toHaveLength(1);
  }
});

test("an interruption excuses only a failure for its own reason, with no invented exit", () => {
  const conditions = [{ type: "DisruptionTarget", status: "True" }];
  const excused = (status, more = {}) =>
    isInterrupted(
      { ...workload, name: "hit" },
      { ...status, reason: "JobPreempted", conditions, ...more },
      "JobPreempted",
      dir,
    );
  expect([excused(ended("Failed", 137)), excused(ended("Failed", 3))]).toEqual([true, false]);
  writeFileSync(join(dir, "hit.a"), "x\n");
  expect(excused(ended("Failed", 3))).toBe(true);
  const running = [{ name: "a", restartCount: 0, state: { running: {} } }];
  const wrong = [
    excused(ended("Succeeded", 3)),
    excused(ended("Failed", 0)),
    excused(ended("Failed", 137, 1)),
    excused(ended("Failed", 137), { reason: "JobLost" }),
    excused(ended("Failed", 137), { conditions: [] }),
    excused(ended("Failed", 137), { containerStatuses: running }),
  ];
  expect(wrong).toEqual(wrong.map(() => false));
});

test("an interrupted container's exit is judged as that of the run which its status names", () => {
  const retried = { name: "retried", phase: "Succeeded", expected: { a: { starts: 2, exitCode: 0 } } };
  const excused = (...exit) =>
    isInterrupted(retried, { ...ended("Failed", ...exit), reason: "JobNodeLost" }, "JobNodeLost", dir);
  writeFileSync(join(dir, "retried.a"), "x\nx\n");
  expect([excused(1, 0), excused(0, 1), excused(0, 0), excused(1, 1)]).toEqual([true, true, false, false]);
});

test("a second start is caught even in a deleted pod, and a missing one in any other", () => {
  expect([startViolations(workload, dir, true), startViolations(workload, dir, false)]).toEqual([
    [],
    ["pod/a started 0 times, not 1"],
  ]);
  writeFileSync(join(dir, "pod.a"), "x\nx\n");
  expect(startViolations(workload, dir, true)).toEqual(["pod/a started 2 times, not 1"]);
});

test("a pod's file and an encoded secret are found", () => {
  writeFileSync(join(dir, "uid-1"), btoa("hush"));
  expect(pathsOfPods(pathsUnder(dir), ["uid-1"])).toHaveLength(1);
  expect(filesWithSecret(pathsUnder(dir), "hush")).toHaveLength(1);
});
