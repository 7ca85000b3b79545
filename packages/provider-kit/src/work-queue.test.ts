import { eventually } from "@podferry/testkit";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { WorkQueue } from "./work-queue.ts";

test("work is bounded, never overlaps for an item, and always sees the item's last change", async () => {
  const changes = fc.array(fc.integer({ min: 0, max: 5 }), { maxLength: 40 });
  const property = fc.asyncProperty(fc.scheduler(), changes, async (scheduler, items) => {
    const [latest, seen, running] = [new Map(), new Map(), []];
    const onError = vi.fn();
    const work = async (item) => {
      expect(running).not.toContain(item);
      expect(running.push(item)).toBeLessThanOrEqual(3);
      const version = latest.get(item);
      await scheduler.schedule(Promise.resolve());
      seen.set(item, version);
      running.splice(running.indexOf(item), 1);
    };
    const queue = new WorkQueue({ concurrency: 3, work, onError });
    for (const [version, item] of items.entries()) {
      void scheduler.schedule(Promise.resolve()).then(() => {
        latest.set(item, version);
        queue.add(item);
      });
    }
    await scheduler.waitIdle();
    expect(onError).not.toHaveBeenCalled();
    expect(seen).toEqual(latest);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test("nothing runs while work is not allowed, requests merge, and a failure is tried again", async () => {
  let allowed = false;
  const work = vi.fn().mockRejectedValueOnce(new Error("away"));
  const queue = new WorkQueue({
    concurrency: 1,
    work,
    onError: () => {},
    mayWork: () => allowed,
  });
  for (let i = 0; i < 5; i++) queue.add("pod");
  await new Promise(setImmediate);
  expect([work.mock.calls.length, queue.depth]).toEqual([0, 1]);
  allowed = true;
  queue.resume();
  await eventually(() => expect(work).toHaveBeenCalledTimes(2));
});

test("stop waits for the running work, and no other begins", async () => {
  let finish;
  const work = vi.fn(() => new Promise((resolve) => (finish = resolve)));
  const queue = new WorkQueue({ concurrency: 1, work, onError: () => {} });
  for (const item of ["a", "b"]) queue.add(item);
  await new Promise(setImmediate);
  const stopped = vi.fn();
  void queue.stop().then(stopped);
  await new Promise(setImmediate);
  expect(stopped).not.toHaveBeenCalled();
  finish();
  await new Promise(setImmediate);
  expect([stopped.mock.calls.length, work.mock.calls]).toEqual([1, [["a"]]]);
});
