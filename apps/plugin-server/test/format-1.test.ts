import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { SILENT_LOGGER } from "@podferry/core";
import { eventually, scratchDir } from "@podferry/testkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { PodFeed } from "../src/pod-feed.ts";
import { UpstreamPods } from "../src/upstream/upstream-pods.ts";

// The fixture is what the first release stored. Never edit it.
const FIXTURE = new URL("./fixtures/format-1", import.meta.url);
const ENDED_AT_MS = 1798200850485;

test("records of format 1 have a delete repeated and an ended pod forgotten", async () => {
  const stateDir = scratchDir();
  cpSync(FIXTURE, stateDir, { recursive: true });
  vi.setSystemTime(ENDED_AT_MS + 3_600_000);
  const feed = new PodFeed();
  const phases = { running: "Running", deleting: "Running", ended: "Succeeded" };
  feed.take({ type: "snapshot", pods: Object.entries(phases).map(([uid, phase]) => ({ uid, status: { phase } })) });
  const provider = { delete: vi.fn(), forget: vi.fn() };
  const retention = { deletedSeconds: 600, endedSeconds: 600, abandonedSeconds: 600 };
  const stop = (await UpstreamPods.open({ provider, feed, stateDir, retention, log: SILENT_LOGGER })).startSweeping();
  onTestFinished(async () => {
    await stop();
    vi.useRealTimers();
  });

  const swept = () => {
    expect(provider.delete).toHaveBeenCalledWith("deleting", { gracePeriodSeconds: 7 });
    expect(provider.forget.mock.calls).toEqual([["ended"]]);
    expect(readdirSync(join(stateDir, "server/pods")).sort()).toEqual(["deleting", "running"]);
  };
  await eventually(swept);
});
