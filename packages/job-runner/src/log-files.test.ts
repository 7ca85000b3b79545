import { appendFileSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SILENT_LOGGER } from "@podferry/core";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { logFileName, readLog } from "./log-files.ts";
import { encodeLogChunk } from "./protocol/log-records.ts";
import { localFiles } from "./runner/job-files.ts";
import { copyingLogs } from "./runner/log-copies.ts";

const root = mkdtempSync(join(tmpdir(), "log-files-"));
afterAll(() => rmSync(root, { recursive: true }));

const instance = { container: "app", attempt: 1 };
const frameOf = (text) => encodeLogChunk({ atMs: 1, data: Buffer.from(text) });
const append = (dir, part, bytes) => appendFileSync(join(dir, logFileName(instance, part)), bytes);
const newDir = () => mkdtempSync(join(root, "job-"));

async function read(dir, selection, isOver = () => false) {
  const parts = [];
  for await (const { data } of readLog(dir, { ...instance, selection }, isOver)) parts.push(data);
  return Buffer.concat(parts).toString();
}

test("a tail is the last lines, however the output was split", async () => {
  const segments = fc.array(fc.array(fc.string({ unit: fc.constantFrom("a", "\n"), maxLength: 4 }), { maxLength: 3 }), {
    maxLength: 4,
  });
  const property = fc.asyncProperty(segments, fc.nat(6), async (written, tailLines) => {
    const dir = newDir();
    for (const [index, chunks] of written.entries()) append(dir, index, Buffer.concat(chunks.map(frameOf)));
    const lines =
      written
        .flat()
        .join("")
        .match(/.*\n|.+/g) ?? [];
    expect(await read(dir, { tailLines })).toBe(lines.slice(Math.max(0, lines.length - tailLines)).join(""));
  });
  await fc.assert(property, { seed: 1 });
});

test("a follower waits out half a frame, moves on to the next segment, and ends with the log", async () => {
  const dir = newDir();
  const second = frameOf("two\n");
  append(dir, 0, Buffer.concat([frameOf("one\n"), second.subarray(0, 11)]));
  const chunks = readLog(dir, { ...instance, selection: { follow: true } }, () => false);
  expect(String((await chunks.next()).value.data)).toBe("one\n");
  append(dir, 0, second.subarray(11));
  append(dir, 1, frameOf("three\n"));
  append(dir, "end", "");
  const rest = [];
  for await (const { data } of chunks) rest.push(String(data));
  expect(rest).toEqual(["two\n", "three\n"]);
});

test("following the log of a job that died ends", async () => {
  const dir = newDir();
  append(dir, 0, frameOf("last words\n"));
  expect(await read(dir, { follow: true }, () => true)).toBe("last words\n");
});

test("a long log keeps its newest 50 MiB, and an old instance nothing", async () => {
  const dir = newDir();
  mkdirSync(join(dir, "out"));
  const runtime = {
    wait: async () => ({ outcome: "exited" }),
    removeInstance: async () => {},
    async *logs() {
      for (let count = 0; count < 53; count++) yield { atMs: 1, data: Buffer.alloc(2 ** 20, "\n") };
      yield { atMs: 2, data: Buffer.from("last\n") };
    },
  };
  const copying = copyingLogs(runtime, localFiles(dir), SILENT_LOGGER);
  await copying.wait(instance);
  expect(readdirSync(join(dir, "out"))).toHaveLength(51);
  expect(await read(join(dir, "out"), { tailLines: 2 })).toBe("\nlast\n");
  await copying.removeInstance(instance);
  expect(readdirSync(join(dir, "out"))).toEqual([]);
});
