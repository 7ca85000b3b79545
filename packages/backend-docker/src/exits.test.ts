import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { exitOf, recordedExit } from "./exits.ts";

const time = (second) => `2026-01-01T00:00:0${second}Z`;
const State = { ExitCode: 137, OOMKilled: false, StartedAt: time(2), FinishedAt: time(1) };
const killed = { Id: "id", Created: time(0), HostConfig: { Memory: 1e7 }, State };
const exit = { outcome: "exited", exitCode: 137, finishedAtMs: Date.parse(time(2)) };

test.each([
  ["an event that follows the exit makes it OOMKilled", '{"status":"oom"}\n', { ...exit, reason: "OOMKilled" }],
  ["without one, a kill is only a kill", "", exit],
])("%s", async (_, events, expected) => {
  expect(await exitOf({ stream: async () => new PassThrough().end(events) }, killed)).toEqual(expected);
});

test.each([
  ["is made up if it is dated after its announcement", 1, 3],
  ["stands if it came before its announcement", 3, 0],
])("a stored exit %s", (_, heardAtSecond, exitCode) => {
  const heard = { outcome: "exited", exitCode: 3, finishedAtMs: Date.parse(time(heardAtSecond)) };
  const stored = { State: { ExitCode: 0, StartedAt: time(0), FinishedAt: time(2) } };
  expect(recordedExit(stored, heard).exitCode).toBe(exitCode);
});
