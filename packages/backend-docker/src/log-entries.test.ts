import { Readable } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { framed } from "../test/framed.ts";
import { parseLogs } from "./log-entries.ts";

const PART = "x".repeat(16_384);
const seeded = { seed: 1, numRuns: 60 };
const stamp = (index) => `2026-01-02T03:04:05.678${String(index).padStart(6, "0")}Z `;

async function parse(wire, tty, size = 1000) {
  const count = Math.ceil(wire.length / size);
  const pieces = Array.from({ length: count }, (_, index) => wire.subarray(index * size, (index + 1) * size));
  let text = "";
  for await (const { data } of parseLogs(Readable.from(pieces), tty)) text += data;
  return text;
}

test("lines come back whole, however they are split and the reply is cut", async () => {
  const line = fc.tuple(fc.nat(1), fc.string()).map(([parts, rest]) => [...Array(parts).fill(PART), `${rest}\n`]);
  const size = fc.integer({ min: 50, max: 999 });
  const property = fc.asyncProperty(fc.array(line), fc.boolean(), size, async (whole, tty, size) => {
    const lines = [...whole, ["unfinished"]];
    const entries = lines.flatMap((parts, index) => parts.map((part) => stamp(index) + part));
    const wire = Buffer.concat(entries.map((entry) => (tty ? Buffer.from(entry) : framed(entry))));
    expect(await parse(wire, tty, size)).toBe(lines.flat().join(""));
  });
  await fc.assert(property, seeded);
});

test("noise is an error of Docker's, never a log", async () => {
  const property = fc.asyncProperty(fc.uint8Array({ minLength: 1, maxLength: 40 }), async (noise) => {
    await expect(parse(Buffer.from(noise), false)).rejects.toThrow(/Docker/);
  });
  await fc.assert(property, seeded);
});

test("the daemon's own error ends the log", async () => {
  await expect(parse(framed("Error grabbing logs\n", 3), false)).rejects.toThrow("Error grabbing logs");
});
