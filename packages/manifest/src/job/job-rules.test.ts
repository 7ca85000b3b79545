import { JOB_CASES } from "@podferry/testkit/job-cases";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkJobSpec } from "../check.ts";
import { parseIndexes } from "./indexes.ts";
import { decideJob, mostFailuresOf, verdictByDeadline } from "./job-rules.ts";

const jobOf = (spec) => checkJobSpec(spec, { spec: { restartPolicy: "Never", containers: [{ name: "a" }] } }).value;

/** Each pod ends a second after it is made. */
function play(job, exitOf, check = () => {}) {
  const pods = [];
  for (let nowMs = 0; nowMs < 10_000_000; nowMs += 1000) {
    for (const pod of pods.filter(({ endedAtMs }) => endedAtMs === undefined)) {
      const exitCode = exitOf(pod);
      if (exitCode === "never") continue;
      pod.status = {
        phase: exitCode ? "Failed" : "Succeeded",
        containerStatuses: [{ name: "a", state: { terminated: { exitCode } } }],
      };
      pod.endedAtMs = nowMs;
    }
    const { verdict, create } = decideJob(job, { pods, startedAtMs: 0 }, nowMs);
    if (verdict) return { verdict, pods };
    pods.push(...create.map(({ index }) => ({ index, madeAtMs: nowMs })));
    check(pods);
  }
}

test.each(JOB_CASES)("$name ends as under the Job controller", ({ spec, exits, reason, pods: count }) => {
  const { verdict, pods } = play(jobOf(spec), ({ index }) => exits[index] ?? exits.any ?? 0);
  expect([verdict.reason, pods.length]).toEqual([reason, count]);
});

test("the wait after a failure doubles from 10 s", () => {
  const { pods } = play(jobOf({ backoffLimit: 3 }), () => 1);
  expect(pods.map(({ madeAtMs }) => madeAtMs / 1000)).toEqual([0, 11, 32, 73]);
});

test("restarts in place count towards the limit", () => {
  const verdictAt = (restartCount) => {
    const pods = [{ status: { phase: "Running", containerStatuses: [{ restartCount }] } }];
    return decideJob(jobOf({ backoffLimit: 2 }), { pods, startedAtMs: 0, restartsInPlace: true }, 0).verdict?.reason;
  };
  expect([verdictAt(1), verdictAt(2)]).toEqual([undefined, "BackoffLimitExceeded"]);
});

test("an Indexed Job is Complete only when each index has succeeded once, and keeps to its parallelism", () => {
  const counts = fc.integer({ min: 1, max: 6 });
  const limit = fc.constantFrom({ backoffLimit: 2 }, { backoffLimitPerIndex: 1 });
  const property = fc.property(counts, counts, limit, fc.array(fc.nat(1)), (completions, parallelism, more, exits) => {
    const job = jobOf({ completionMode: "Indexed", completions, parallelism, ...more });
    const withinParallelism = (pods) =>
      expect(pods.filter(({ status }) => !status).length).toBeLessThanOrEqual(parallelism);
    const { verdict, pods } = play(job, () => exits.pop() ?? 0, withinParallelism);
    const done = pods.flatMap(({ index, status }) => (status?.phase === "Succeeded" ? index : []));
    expect([new Set(done).size, verdict.type === "Complete"]).toEqual([done.length, done.length === completions]);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("any text gives rising indexes in range, or nothing", () => {
  const property = fc.property(fc.stringMatching(/^[0-9,x -]{0,12}$/), (text) => {
    const all = (parseIndexes(text, 50) ?? []).flat();
    expect(all).toEqual(all.filter((index) => index >= 0 && index < 50).sort((a, b) => a - b));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
  expect(parseIndexes("1,3-5", 6)).toEqual([
    [1, 1],
    [3, 5],
  ]);
});

test("a Job that is found past its deadline is judged by when its pods ended", () => {
  const job = { completions: 1, parallelism: 1, backoffLimit: 0, activeDeadlineSeconds: 60 };
  const endedAt = (finishedAt) => ({
    startedAtMs: Date.parse("2026-01-01T00:00:00Z"),
    pods: [
      {
        name: "p",
        endedAtMs: Date.parse("2026-01-02T00:00:00Z"),
        status: { phase: "Succeeded", containerStatuses: [{ state: { terminated: { finishedAt } } }] },
      },
    ],
  });
  expect(verdictByDeadline(job, endedAt("2026-01-01T00:00:59Z"))).toMatchObject({ type: "Complete" });
  expect(verdictByDeadline(job, endedAt("2026-01-01T00:01:00Z"))).toBeUndefined();
});

test.each([
  [{ backoffLimit: 6 }, 6],
  [{ backoffLimit: 6, podFailurePolicy: { rules: [{ action: "Ignore" }] } }, undefined],
  [{ backoffLimit: 2 ** 31 - 1, backoffLimitPerIndex: 1, maxFailedIndexes: 3 }, undefined],
  [{ backoffLimit: 2 ** 31 - 1, backoffLimitPerIndex: 0, maxFailedIndexes: 3 }, 3],
])("a Job with %j has certainly failed after more than %s failures", (job, most) =>
  expect(mostFailuresOf(job)).toBe(most),
);
