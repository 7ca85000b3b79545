import fc from "fast-check";
import { expect, test } from "vitest";
import { linesOf, summariseStatus } from "./summary.ts";

const summaryOf = (container) => summariseStatus({ containerStatuses: [{ name: "app", ...container }] }).containers[0];

test("a change of any one character of a log shows, however long the log", () => {
  const property = fc.property(fc.integer({ min: 1, max: 5000 }), fc.nat(), (length, place) => {
    const log = "x".repeat(length);
    const index = place % length;
    expect(linesOf(`${log.slice(0, index)}y${log.slice(index + 1)}`)).not.toEqual(linesOf(log));
  });
  fc.assert(property, { seed: 1 });
});

test("only a timestamp in the kubelet's form is masked", () => {
  expect(linesOf("2030-01-02T03:04:05.123456789Z a\n2030-01-02T03:04:05.123Z b")).toEqual([
    "TIME a",
    "2030-01-02T03:04:05.123Z b",
  ]);
});

test("a runtime's wording is masked, but not its absence", () => {
  const startError = (message) =>
    summaryOf({ state: { terminated: { reason: "StartError", exitCode: 128, message } } });
  expect(startError("runc: no such file")).toEqual(startError("bwrap: execvp failed"));
  expect(startError("")).not.toEqual(startError("runc: no such file"));
});

test("the last state counts until the container has ended", () => {
  const lastState = { terminated: { reason: "Error", exitCode: 7 } };
  expect(summaryOf({ state: { running: {} }, lastState }).lastState).toBe("terminated Error 7");
  expect(summaryOf({ state: lastState, lastState }).lastState).toBeUndefined();
});
