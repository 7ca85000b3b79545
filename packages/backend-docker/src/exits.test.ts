import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { recordedExit, withLateOom } from "./exits.ts";

const time = (second) => `2026-01-01T00:00:0${second}Z`;
const State = { ExitCode: 137, OOMKilled: false, StartedAt: time(2), FinishedAt: time(1) };
const killed = { Id: "id", Created: time(0), HostConfig: { Memory: 1e7 }, State };
const exit = { outcome: "exited", exitCode: 137, finishedAtMs: Date.parse(time(2)) };

test.each([
  ["an event that follows the exit makes it OOMKilled", '{"status":"oom"}\n', { ...exit, reason: "OOMKilled" }],
  ["without one, a kill is only a kill", "", exit],
])("%s", async (_, events, expected) => {
  expect(
    await withLateOom({ stream: async () => new PassThrough().end(events) }, killed, recordedExit(killed)),
  ).toEqual(expected);
});

test.each([
  ["is made up if it is dated after its announcement", 1, 3],
  ["stands if it came before its announcement", 3, 0],
])("a stored exit %s", (_, heardAtSecond, exitCode) => {
  const heard = { outcome: "exited", exitCode: 3, finishedAtMs: Date.parse(time(heardAtSecond)) };
  const stored = { State: { ExitCode: 0, StartedAt: time(0), FinishedAt: time(2) } };
  expect(recordedExit(stored, heard).exitCode).toBe(exitCode);
});

test.each([
  [255, 1, 3],
  [0, 1, 3],
  [255, 2, 255],
  [7, 1, 7],
])(
  "with code %i stored at second 2, and code 3 seen by the kernel at second %i, it is %i",
  (ExitCode, second, code) => {
    const watched = { outcome: "exited", exitCode: 3, finishedAtMs: Date.parse(time(second)) };
    const stored = { State: { ExitCode, StartedAt: time(0), FinishedAt: time(2) } };
    expect(recordedExit(stored, undefined, watched).exitCode).toBe(code);
  },
);
