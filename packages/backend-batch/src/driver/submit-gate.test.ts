import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { batched } from "./batched.ts";
import { SubmitGate } from "./submit-gate.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function crowd(count, limits, onTurn = (gate, applicant) => gate.hold(applicant)) {
  const gate = new SubmitGate({ maxSubmitsPerSecond: 10, maxQueuedJobs: 1000, queryIntervalSeconds: 30, ...limits });
  const turns = [];
  const applicants = Array.from({ length: count }, (_, index) => ({
    wake() {
      turns.push(index);
      setTimeout(() => onTurn(gate, this));
    },
  }));
  for (const applicant of applicants) gate.mayPass(applicant, "main");
  return { gate, turns, applicants };
}

test("submits keep to the rate, in order of arrival", () => {
  const { turns } = crowd(100, { maxSubmitsPerSecond: 5 });
  vi.advanceTimersByTime(999);
  expect(turns).toEqual([0, 1, 2, 3, 4]);
});

test("a place in the queue is freed by a job's end, and taken regardless by a job that may exist", () => {
  const { gate, turns, applicants } = crowd(5, { maxQueuedJobs: 2 });
  vi.advanceTimersByTime(10_000);
  gate.leave(applicants[0]);
  vi.advanceTimersByTime(10_000);
  expect(turns).toEqual([0, 1, 2]);
  expect(gate.mayPass({ wake() {} }, undefined)).toBe(true);
});

test("a stalled scheduler gets only a few submits", () => {
  const { turns } = crowd(100, {}, () => {});
  vi.advanceTimersByTime(60_000);
  expect(turns).toHaveLength(4);
});

test("refusals slow everybody down to one try a query interval", () => {
  const { turns } = crowd(100, {}, (gate, applicant) => gate.turnAway(applicant, "lane"));
  vi.advanceTimersByTime(100_000);
  expect(turns).toHaveLength(8);
});

test.each([
  ["a limit holds back only its own lane", "lane", 1],
  ["an outage holds back all", "site", 0],
])("%s", (_, scope, passed) => {
  const { gate } = crowd(10, {}, (gate, applicant) => gate.turnAway(applicant, scope));
  const wake = vi.fn();
  gate.mayPass({ wake }, "other");
  vi.advanceTimersByTime(500);
  expect(wake).toHaveBeenCalledTimes(passed);
});

test("cancels that come together share a command", async () => {
  const calls = [];
  const cancel = batched(async (ids) => calls.push(ids));
  await Promise.all(["1", "2", "3"].map(cancel));
  await cancel("4");
  expect(calls).toEqual([["1", "2", "3"], ["4"]]);
});
