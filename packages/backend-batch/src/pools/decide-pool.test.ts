import { fitting, roomLeft } from "@podferry/job-runner/protocol";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decidePool } from "./decide-pool.ts";

const POOL = { cpus: 2, memoryMiB: 100, gpus: 0, timeLimitSeconds: 1000, idleSeconds: 60, maxJobs: 2 };
const pod = (uid, more) => ({ uid, cpus: 1, memoryMiB: 10, gpus: 0, seconds: 100, ...more });
const job = (id, key, more) => ({ id, key, isQueued: false, isClosing: false, held: [], neededAtMs: 0, ...more });
const FULL = { held: [pod("x", { cpus: 2 })] };

test.each([
  ["the first pod gets a job", [], { a: [pod("1")] }, "a", []],
  [
    "a queued job counts for the pods that it will take",
    [job("j", "a", { isQueued: true })],
    { a: [pod("1"), pod("2")] },
  ],
  ["a pod beyond those gets another", [job("j", "a")], { a: [pod("1"), pod("2"), pod("3")] }, "a", []],
  [
    "so does one that the job has too little time for",
    [job("j", "a", { endsAtMs: 99_000 })],
    { a: [pod("1")] },
    "a",
    [],
  ],
  ["a namespace with no job goes first", [job("j", "a", FULL)], { a: [pod("1")], b: [pod("2")] }, "b", []],
  ["an idle job makes room", [job("j", "a", FULL), job("k", "b")], { c: [pod("1")] }, undefined, ["k"]],
  ["so does a namespace's second job", [job("j", "a", FULL), job("k", "a", FULL)], { b: [pod("1")] }, undefined, ["k"]],
  ["but not its only one", [job("j", "a", FULL), job("k", "b", FULL)], { c: [pod("1")] }],
  ["nor two at once", [job("j", "a"), job("k", "a", { isClosing: true })], { b: [pod("1")] }],
  ["a queued job stays for the next step", [job("j", "a", { isQueued: true })], {}],
  ["until it has been idle", [job("j", "a", { isQueued: true, neededAtMs: -60_000 })], {}, undefined, ["j"]],
])("%s", (_, jobs, waiting, submit = undefined, retire = []) => {
  const decision = decidePool(POOL, jobs, new Map(Object.entries(waiting)), 0);
  expect([decision.submit, decision.retire]).toEqual([submit, retire]);
});

const pods = fc.array(
  fc.record({ key: fc.constantFrom("a", "b", "c"), cpus: fc.constantFrom(1, 2), ticks: fc.nat(3) }),
);

test("every pod of every namespace comes to run, and the pool never has more than maxJobs", () => {
  const property = fc.property(pods, fc.integer({ min: 1, max: 3 }), (drawn, maxJobs) => {
    let waiting = drawn.map((more, index) => pod(String(index), more));
    let jobs = [];
    for (let tick = 0; waiting.length > 0; tick++) {
      expect(tick).toBeLessThan(10 * drawn.length + 10);
      const offersOf = (key) => waiting.filter((each) => each.key === key);
      const byKey = new Map(waiting.map(({ key }) => [key, offersOf(key)]));
      const { submit, retire } = decidePool({ ...POOL, maxJobs }, jobs, byKey, 0);
      for (const each of jobs) {
        each.isClosing ||= retire.includes(each.id);
        each.isQueued = false;
        each.held = each.held.filter((held) => held.ticks-- > 0);
        const taken = each.isClosing ? [] : fitting(offersOf(each.key), roomLeft(POOL, each.held), 1000);
        each.held.push(...taken);
        waiting = waiting.filter((offer) => !taken.includes(offer));
      }
      if (submit) jobs.push(job(String(tick), submit, { isQueued: true }));
      expect(jobs.length).toBeLessThanOrEqual(maxJobs);
      jobs = jobs.filter(({ isClosing, held }) => !isClosing || held.length > 0);
    }
  });
  fc.assert(property, { seed: 1 });
});
