import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SILENT_LOGGER } from "@podferry/core";
import { afterEach, expect, test, vi } from "vitest";
import { PodFeed } from "../pod-feed.ts";
import { UpstreamPods } from "./upstream-pods.ts";
import { upstreamRoutes } from "./upstream-routes.ts";

function ask(path, provider, feed = new PodFeed(), pods = { askedAbout: () => {} }) {
  const route = upstreamRoutes(provider, feed, pods).find((each) => each.path === path);
  return async (body) => (await route.answer({}, Buffer.from(JSON.stringify(body ?? null)))).json;
}

afterEach(() => vi.useRealTimers());

test("the status of 1,000 pods needs nothing of the provider", async () => {
  const uids = Array.from({ length: 1000 }, (_, index) => `uid-${index}`);
  const status = { phase: "Running", containerStatuses: [{ name: "app", state: { running: {} } }] };
  const feed = new PodFeed();
  feed.take({ type: "snapshot", pods: uids.map((uid) => ({ uid, status, jobId: `job-${uid}` })) });
  const reply = await ask("/status", undefined, feed)(uids.map((uid) => ({ metadata: { uid } })));
  expect(reply.map(({ JID }) => JID)).toEqual(uids.map((uid) => `job-${uid}`));
});

test("a damaged record of the server's fails no pod, and one of the provider's only its own", async ({
  onTestFinished,
}) => {
  const [feed, stateDir] = [new PodFeed(), mkdtempSync(join(tmpdir(), "podferry-server-"))];
  onTestFinished(() => rmSync(stateDir, { recursive: true }));
  const retention = { deletedSeconds: 600, endedSeconds: 600, abandonedSeconds: 600 };
  const options = { provider: { create: async () => ({}) }, feed, stateDir, retention, log: SILENT_LOGGER };
  const asked = ["kept", "lost", "stranger"].map((uid) => ({
    metadata: { uid },
    spec: { containers: [{ name: "app" }] },
  }));
  const before = await UpstreamPods.open(options);
  for (const pod of asked.slice(0, 2)) await before.create({ pod });
  writeFileSync(join(stateDir, "server/pods/kept/journal.jsonl"), '{"format":1}\n???\n{}\n');
  const after = await UpstreamPods.open(options);
  const status = { phase: "Running", containerStatuses: [{ name: "app", state: { running: {} } }] };
  feed.take({ type: "snapshot", pods: [{ uid: "kept", status }] });
  expect(await ask("/status", undefined, feed, after)(asked)).toMatchObject([
    { UID: "kept", containers: [{ state: { running: {} } }] },
    { UID: "lost", containers: [{ state: { terminated: { exitCode: 137 } } }] },
  ]);
  expect(readdirSync(join(stateDir, "server/pods")).sort()).toEqual(["kept", "lost"]);
});

test("a ping gives accelerators, and fails only once an outage has lasted", async () => {
  vi.useFakeTimers();
  let health = { reachable: true };
  const capacity = async () => ({ cpu: "8", "ephemeral-storage": "1Ti", "nvidia.com/gpu": "2" });
  const ping = ask("/pinglink", { health: async () => health, capacity });
  const accelerators = [{ resourceType: "nvidia.com/gpu", available: "2" }];
  expect(await ping()).toEqual({ status: "ok", resources: { cpu: "8", accelerators } });
  health = { reachable: false, cause: "no route" };
  expect(await ping()).toEqual({ status: "backend unreachable: no route" });
  vi.advanceTimersByTime(121_000);
  await expect(ping()).rejects.toMatchObject({ status: 503 });
});
