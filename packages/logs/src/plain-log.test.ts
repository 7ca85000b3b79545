import { mkdtempSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { plainLog } from "./plain-log.ts";
import { readLog } from "./read-log.ts";
import { segmentPath } from "./segments.ts";
import { appendMark } from "./time-index.ts";

const root = mkdtempSync(join(tmpdir(), "podferry-logs-"));
afterAll(() => rmSync(root, { recursive: true }));

const piece = fc.string({ unit: fc.constantFrom("a", "b", "\n"), minLength: 1 });
/** Segments, each a list of writes. */
const history = fc.array(fc.array(piece, { minLength: 1, maxLength: 4 }), { maxLength: 4 });
const RUNS = { seed: 1, numRuns: 60 };

/** Write number N happens at second N. A segment's last write has no mark, as when the container exits at once. */
function store(segments, start = 0) {
  const dir = mkdtempSync(join(root, "log-"));
  let [at, second] = [start, 0];
  for (const writes of segments) {
    let size = 0;
    for (const [index, write] of writes.entries()) {
      size += write.length;
      second++;
      if (index < writes.length - 1) appendMark(dir, at, { size, atMs: second * 1000 });
    }
    writeFileSync(segmentPath(dir, at), writes.join(""));
    utimesSync(segmentPath(dir, at), second, second);
    at += size;
  }
  return dir;
}

async function read(dir, tailLines) {
  const chunks = [];
  for await (const { atMs, data } of readLog(plainLog(dir), { tailLines }, new AbortController().signal))
    chunks.push([atMs, data.toString()]);
  return chunks;
}

const joined = (chunks) => chunks.map(([, text]) => text).join("");

test("each write comes back with its time", () =>
  fc.assert(
    fc.asyncProperty(history, async (segments) => {
      expect(await read(store(segments))).toEqual(segments.flat().map((text, index) => [(index + 1) * 1000, text]));
    }),
    RUNS,
  ));

test("a tail is the last lines, wherever the files are cut", () =>
  fc.assert(
    fc.asyncProperty(history, fc.nat(12), async (segments, count) => {
      const dir = store(segments);
      const lines =
        segments
          .flat()
          .join("")
          .match(/.*\n|.+/g) ?? [];
      const expected = lines.slice(Math.max(0, lines.length - count)).join("");
      expect(joined(await read(dir, count))).toBe(expected);
    }),
    RUNS,
  ));

test("a damaged index costs no output", () =>
  fc.assert(
    fc.asyncProperty(fc.array(fc.oneof(fc.double(), fc.nat(20))), fc.nat(15), async (numbers, cut) => {
      const dir = store([["one\ntwo\nthree\n"]]);
      writeFileSync(
        join(dir, "times.0"),
        new Uint8Array(Float64Array.from(numbers).buffer).subarray(cut % 2 ? 0 : cut),
      );
      expect(joined(await read(dir))).toBe("one\ntwo\nthree\n");
    }),
    RUNS,
  ));

test("a log that rotation has cut begins with a whole line", async () => {
  expect(joined(await read(store([["ne\ntwo\n"]], 100)))).toBe("two\n");
});

test("a tail reaches across blocks", async () => {
  const long = `${"x".repeat(200_000)}\n`;
  const dir = store([[`first\n${long}last\n`]]);
  expect(joined(await read(dir, 2))).toBe(`${long}last\n`);
});
