import fc from "fast-check";
import { expect, test } from "vitest";
import { keysToKeep } from "./retention.ts";

const NOW_MS = 1_000_000;
const image = (key, ageMs, ...parts) => ({ key, usedAtMs: NOW_MS - ageMs, parts });
const bytesByKey = new Map(["base", "a", "b", "c"].map((key) => [key, 10]));
const kept = (images, limits, held = []) =>
  [
    ...keysToKeep(
      { images, bytesByKey, held: new Set(held) },
      { maxBytes: 1000, maxUnusedMs: NOW_MS, ...limits },
      NOW_MS,
    ),
  ].sort();

test("the least recently used image goes first, and a shared layer counts once", () => {
  const images = [image("A", 30_000, "base", "a"), image("B", 10_000, "base", "b"), image("C", 20_000, "base", "c")];
  expect(kept(images, { maxBytes: 30 })).toEqual(["B", "C", "b", "base", "c"]);
  expect(kept(images, { maxUnusedMs: 15_000 })).toEqual(["B", "b", "base"]);
});

test("a held image stays whole under any limits, and so does every image that stays", () => {
  const images = fc.array(fc.tuple(fc.nat(NOW_MS), fc.subarray([...bytesByKey.keys()]), fc.boolean()), {
    maxLength: 6,
  });
  const property = fc.property(images, fc.nat(50), fc.nat(NOW_MS), (all, maxBytes, maxUnusedMs) => {
    const cached = all.map(([ageMs, parts], index) => image(`I${index}`, ageMs, ...parts));
    const held = cached.filter((_, index) => all[index][2]).map(({ key }) => key);
    const keys = kept(cached, { maxBytes, maxUnusedMs }, held);
    expect(keys).toEqual(
      expect.arrayContaining([...held, ...cached.flatMap(({ key, parts }) => (keys.includes(key) ? parts : []))]),
    );
  });
  fc.assert(property, { seed: 1 });
});
