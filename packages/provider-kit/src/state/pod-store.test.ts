import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "@podferry/core";
import { podOf, scratchDir } from "@podferry/testkit";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJournal, wholeJournal } from "./journal-text.ts";
import { openPodStore } from "./pod-store.ts";

async function storeWithPod() {
  const dir = scratchDir();
  const store = await openPodStore(dir);
  await store.create("a", { pod: podOf() }, [{ n: 1 }]);
  return { dir, store, journal: join(dir, "pods/a/journal.jsonl") };
}

test("a torn last line is dropped, and the next write replaces the journal", async () => {
  const { dir, journal } = await storeWithPod();
  appendFileSync(journal, '{"n":');
  const reopened = await openPodStore(dir);
  expect(await reopened.load()).toEqual([{ uid: "a", entries: [{ n: 1 }] }]);
  await reopened.append("a", [{ n: 2 }], { snapshot: { n: 3 }, sync: false });
  expect(readFileSync(journal, "utf8")).toBe('{"format":1}\n{"n":3}\n');
});

test("a journal that has grown long is replaced by the snapshot, and then grows again", async () => {
  const { store } = await storeWithPod();
  const append = (entry) => store.append("a", [entry], { snapshot: { whole: true }, sync: false });
  const long = { text: "x".repeat(70_000) };
  await append(long);
  expect((await store.load())[0].entries).toEqual([{ n: 1 }, long]);
  await append({ n: 2 });
  await append({ n: 3 });
  expect((await store.load())[0].entries).toEqual([{ whole: true }, { n: 3 }]);
});

test("a newer format is refused, and nothing in the directory is touched", async () => {
  const { dir, journal } = await storeWithPod();
  mkdirSync(join(dir, "pods/0-unfinished"));
  writeFileSync(journal, '{"format":2}\n{"torn');
  await expect((await openPodStore(dir)).load()).rejects.toThrow(`${journal} has format 2`);
  expect(readFileSync(journal, "utf8")).toBe('{"format":2}\n{"torn');
  expect(existsSync(join(dir, "pods/0-unfinished"))).toBe(true);
});

test("damage before the end is refused with its line", () => {
  expect(() => parseJournal("j", Buffer.from('{"format":1}\n???\n{"n":1}\n'))).toThrow("j:2 is damaged");
});

test("the input is private, and a removed pod leaves only its tombstone", async () => {
  const { dir, store } = await storeWithPod();
  expect([statSync(join(dir, "pods/a")).mode & 0o777, statSync(join(dir, "pods/a/input.json")).mode & 0o777]).toEqual([
    0o700, 0o600,
  ]);
  await store.addTombstone("a");
  await store.discard("a");
  expect([await store.hasTombstone("a"), await store.hasTombstone("b"), await store.load()]).toEqual([true, false, []]);
});

test.each(["../x", "", ".", "a/b"])("the UID %j never becomes a path", async (uid) => {
  const store = await openPodStore(scratchDir());
  await expect(store.addTombstone(uid)).rejects.toThrow("metadata.uid");
  await expect(store.create(uid, {}, [{}])).rejects.toThrow("metadata.uid");
});

test("a journal cut anywhere gives a prefix of its entries", () => {
  fc.assert(
    fc.property(
      fc.array(fc.record({ text: fc.string({ unit: "grapheme" }) })),
      fc.nat(300),
      fc.nat(5),
      (entries, cut, zeros) => {
        const kept = Buffer.from(wholeJournal(entries)).subarray(0, cut);
        const wholeLines = kept.filter((byte) => byte === 0x0a).length;
        expect(parseJournal("j", Buffer.concat([kept, Buffer.alloc(zeros)])).entries).toEqual(
          entries.slice(0, Math.max(wholeLines - 1, 0)),
        );
      },
    ),
    { seed: 1 },
  );
});

test("any bytes give objects or a clear error", () => {
  const pieces = fc.oneof(
    fc.constantFrom('{"format":1}', "\n", "\n", "{}", "null", "[", "\0"),
    fc.string({ unit: "binary" }),
  );
  fc.assert(
    fc.property(fc.array(pieces), (parts) => {
      try {
        return parseJournal("j", Buffer.from(parts.join(""))).entries.every(
          (entry) => entry && typeof entry === "object",
        );
      } catch (error) {
        return error instanceof SetupError;
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
