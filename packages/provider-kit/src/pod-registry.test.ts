import { podOf, scratchDir } from "@podferry/testkit";
import { expect, test, vi } from "vitest";
import { PodRegistry } from "./pod-registry.ts";

async function open(dir = scratchDir()) {
  const registry = await PodRegistry.open(dir);
  const pod = { hasEnded: false, update: vi.fn(), delete: vi.fn(), cleanUp: vi.fn(), close: vi.fn() };
  const admit = vi.fn(() => registry.store.create("a", { pod: podOf({ uid: "a" }) }, [{ n: 1 }]).then(() => pod));
  return { dir, registry, pod, admit };
}

test("a refusal is not remembered, and creates that race admit the pod once", async () => {
  const { registry, admit } = await open();
  const refusals = [{ field: "spec", message: "no" }];
  expect(await registry.create("a", async () => ({ refusals }))).toEqual({ outcome: "refused", refusals });
  const results = await Promise.all([registry.create("a", admit), registry.create("a", admit)]);
  expect(results).toEqual([{ outcome: "accepted" }, { outcome: "accepted" }]);
  expect(admit).toHaveBeenCalledOnce();
});

test("a delete waits for the create before it, and one that comes first stops the create for good", async () => {
  const { registry, pod, admit } = await open();
  await Promise.all([registry.create("a", admit), registry.delete("a", { gracePeriodSeconds: 3 })]);
  expect(pod.delete.mock.calls).toEqual([[3]]);
  const other = await open();
  await other.registry.delete("a");
  expect(await (await open(other.dir)).registry.create("a", admit)).toEqual({ outcome: "deleted" });
});

test("a pod is forgotten only after its end and its clean-up", async () => {
  const { registry, pod, admit } = await open();
  await registry.create("a", admit);
  await expect(registry.forget("a")).rejects.toThrow("has not ended");
  pod.hasEnded = true;
  await registry.update({ pod: podOf({ uid: "a" }) });
  pod.cleanUp.mockRejectedValueOnce(new Error("the site is away"));
  await expect(registry.forget("a")).rejects.toThrow("the site is away");
  expect([registry.pods.size, pod.close.mock.calls, pod.update.mock.calls]).toEqual([1, [], []]);
  await registry.forget("a");
  expect([registry.pods.size, pod.close.mock.calls, await registry.store.load()]).toEqual([0, [[]], []]);
  expect(await registry.create("a", admit)).toEqual({ outcome: "deleted" });
});

test("a stored pod that gets no handle can be created again", async () => {
  const before = await open();
  await before.registry.create("a", before.admit);
  const { registry, admit } = await open(before.dir);
  const restore = vi.fn();
  await registry.adopt(restore);
  expect(restore.mock.calls).toEqual([[{ uid: "a", entries: [{ n: 1 }], input: { pod: podOf({ uid: "a" }) } }]]);
  expect(await registry.store.load()).toEqual([]);
  expect(await registry.create("a", admit)).toEqual({ outcome: "accepted" });
});

test("close refuses new calls, and closes the pod of a create that was under way", async () => {
  const { registry, pod, admit } = await open();
  void registry.create("a", admit);
  await registry.close();
  expect(pod.close).toHaveBeenCalledOnce();
  await expect(registry.delete("a")).rejects.toMatchObject({ kind: "unavailable" });
});
