import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { exitOf } from "./exits.ts";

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
