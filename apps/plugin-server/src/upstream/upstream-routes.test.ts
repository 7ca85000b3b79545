import { afterEach, expect, test, vi } from "vitest";
import { PodFeed } from "../pod-feed.ts";
import { upstreamRoutes } from "./upstream-routes.ts";

function ask(path, provider, feed = new PodFeed()) {
  const route = upstreamRoutes(provider, feed, { askedAbout: () => {} }).find((each) => each.path === path);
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
