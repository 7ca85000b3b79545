import fc from "fast-check";
import { expect, test } from "vitest";
import { covers, identityRanges, subordinateRanges, withIds } from "./id-map.ts";

test("a grant counts by name or number, if it reaches nobody's id", () => {
  const file = "other:100000:65536\r\nme:200000:1000\n 1000:300000:65536 \n";
  expect(subordinateRanges(file, ["me", "1000"], 1000)).toEqual([
    { inside: 0, outside: 1000, count: 1 },
    { inside: 1, outside: 300_000, count: 65_536 },
  ]);
  expect(subordinateRanges(file, ["me"], 1000)).toBeUndefined();
});

test("root passes its ids on, unless it is root of one id only", () => {
  expect(identityRanges("         0          0 4294967295\n")).toEqual([
    { inside: 0, outside: 0, count: 4_294_967_295 },
  ]);
  expect(identityRanges("0 1000 1\n")).toBeUndefined();
});

test("any ids can be fitted into a grant, each with an outside id of its own", () => {
  const uids = subordinateRanges("me:100000:65536", ["me"], 1000);
  const ids = fc.array(fc.oneof(fc.nat(2 ** 31 - 1), fc.integer({ min: 65_530, max: 65_540 })), { maxLength: 6 });
  const property = fc.property(ids, (wanted) => {
    const ranges = withIds({ uids, gids: uids }, wanted, []).uids;
    expect(wanted.filter((id) => !covers(ranges, id))).toEqual([]);
    const sorted = ranges.slice(1).toSorted((a, b) => a.outside - b.outside);
    expect(sorted.map(({ outside, count }) => outside + count)).toEqual([
      ...sorted.slice(1).map(({ outside }) => outside),
      165_536,
    ]);
  });
  fc.assert(property, { seed: 1 });
});
