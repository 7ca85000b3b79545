import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseLogs } from "./logs.ts";

const STAMP = "2026-01-02T03:04:05.678901234Z ";
const seeded = { seed: 1, numRuns: 100 };

function framed(entry, channel = 1) {
  const header = Buffer.of(channel, 0, 0, 0, 0, 0, 0, 0);
  header.writeUInt32BE(entry.length, 4);
  return Buffer.concat([header, entry]);
}

async function parse(wire, tty, size = 1000) {
  const pieces = Array.from({ length: Math.ceil(wire.length / size) }, (_, index) =>
    wire.subarray(index * size, (index + 1) * size),
  );
  const chunks = [];
  for await (const { atMs, data } of parseLogs(Readable.from(pieces), tty)) chunks.push([atMs, data.toString()]);
  return chunks;
}

test("entries come back whole, however the reply is cut", async () => {
  const line = fc.oneof(
    { weight: 9, arbitrary: fc.string().map((text) => `${text}\n`) },
    fc.constant("x".repeat(16_384)),
  );
  const property = fc.asyncProperty(
    fc.array(line),
    fc.boolean(),
    fc.integer({ min: 7, max: 999 }),
    async (lines, tty, size) => {
      const entries = [...lines, "unfinished"];
      const wire = entries.map((entry) => Buffer.from(STAMP + entry)).map((entry) => (tty ? entry : framed(entry)));
      expect(await parse(Buffer.concat(wire), tty, size)).toEqual(
        entries.map((entry) => [Date.parse(STAMP.trim()), entry]),
      );
    },
  );
  await fc.assert(property, seeded);
});

test("noise is an error of Docker's, never a log", async () => {
  const property = fc.asyncProperty(fc.uint8Array({ minLength: 1, maxLength: 40 }), async (noise) => {
    await expect(parse(Buffer.from(noise), false)).rejects.toThrow(/Docker/);
  });
  await fc.assert(property, seeded);
});

test("the daemon's own error ends the log", async () => {
  await expect(parse(framed(Buffer.from("Error grabbing logs\n"), 3), false)).rejects.toThrow("Error grabbing logs");
});
