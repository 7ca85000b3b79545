import fc from "fast-check";
import { expect, test } from "vitest";
import { FormatError, parseDesired, parseReport } from "./job-directory.ts";
import { encodeNote, parseNote } from "./note.ts";

const terminated = { exitCode: 1, message: "the password is hunter2" };
const report = {
  version: 1,
  sequence: 3,
  revision: 1,
  status: { phase: "Failed", containerStatuses: [{ name: "app", state: { terminated } }] },
  events: [{ reason: "Unhealthy", message: "hunter2" }],
  eventCount: 1,
  relay: ["node"],
};

test("a newer format is refused", () => {
  expect(() => parseReport(JSON.stringify({ ...report, version: 2 }))).toThrow(/not of format 1/);
  expect(() => parseDesired('{"version":2}')).toThrow(/not of format 1/);
});

test("a damaged desired state is not quoted", () => {
  expect(() => parseDesired("hunter2")).toThrow(/^the job's desired state is not JSON$/);
});

test("the job attribute holds the status, and none of its free text", () => {
  const noted = parseNote(encodeNote(report));
  expect(noted.status.containerStatuses[0].state.terminated).toEqual({ exitCode: 1 });
  expect(JSON.stringify(noted)).not.toContain("hunter2");
});

test("a report that chirp could not carry gives no attribute", () => {
  expect(encodeNote({ ...report, relay: Array.from({ length: 500 }, () => crypto.randomUUID()) })).toBeUndefined();
});

test("whatever is not a report is a FormatError", () => {
  const partial = fc.json().map((json) => `{"version":1,"status":${json}}`);
  const property = fc.property(fc.oneof(fc.string(), fc.json(), fc.base64String(), partial), (text) => {
    expect(() => parseReport(text)).toThrow(FormatError);
    expect(() => parseNote(text)).toThrow(FormatError);
  });
  fc.assert(property, { seed: 1 });
});
