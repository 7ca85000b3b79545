import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { eventually } from "@podferry/testkit";
import { Link } from "@podferry/transport/link";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { encodeLogChunk, framedLog, logFileName } from "./framed-log.ts";
import { readLog } from "./read-log.ts";
import { remoteLog, serveLog } from "./remote-log.ts";

const root = mkdtempSync(join(tmpdir(), "log-files-"));
afterAll(() => rmSync(root, { recursive: true }));

const instance = { container: "app", attempt: 1 };
const never = new AbortController().signal;
const frameOf = (text) => encodeLogChunk({ atMs: 1, data: Buffer.from(text) });
const append = (dir, part, bytes) => appendFileSync(join(dir, logFileName(instance, part)), bytes);
const newDir = () => mkdtempSync(join(root, "job-"));

async function read(dir, selection, isOver = () => false) {
  const parts = [];
  for await (const { data } of readLog(framedLog(dir, instance, isOver), selection, never)) parts.push(data);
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
  const chunks = readLog(
    framedLog(dir, instance, () => false),
    { follow: true },
    never,
  );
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

test("a remote follower that aborts gets no error, and both ends let go", async () => {
  const dir = newDir();
  append(dir, 0, frameOf("one\n"));
  const [up, down] = [new PassThrough(), new PassThrough()];
  const server = new Link(up, down, { logs: (address, channel) => serveLog(dir, address, channel, () => false) });
  const channel = await new Link(down, up).stream("logs", { ...instance, selection: { follow: true } });
  const stop = new AbortController();
  const seen = [];
  for await (const { data } of remoteLog(channel, stop.signal)) {
    seen.push(String(data));
    stop.abort();
  }
  expect(seen).toEqual(["one\n"]);
  await eventually(() => expect(server.isIdle).toBe(true));
});
