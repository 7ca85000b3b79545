import fc from "fast-check";
import { expect, test } from "vitest";
import { prefixLines } from "./prefix-lines.ts";

async function prefixed(chunks) {
  const pieces = [];
  for await (const piece of prefixLines("[a] ", chunks)) pieces.push(piece.toString("latin1"));
  return pieces;
}

test("any bytes, however they are cut, come out unchanged in whole lines", async () => {
  const chunk = fc.array(fc.constantFrom(0x0a, 0x0d, 0x24, 0x26, 0xc3, 0xff, 0)).map((bytes) => Uint8Array.from(bytes));
  const property = fc.asyncProperty(fc.array(chunk), async (chunks) => {
    const lines =
      Buffer.concat(chunks)
        .toString("latin1")
        .match(/[^\n]*\n|[^\n]+/g) ?? [];
    const pieces = await prefixed(chunks);
    expect(pieces.join("")).toBe(lines.map((line) => `[a] ${line.replace("\n", "")}\n`).join(""));
    expect(pieces.every((piece) => piece.endsWith("\n"))).toBe(true);
  });
  await fc.assert(property, { seed: 1 });
});

test("a line without end is not held in memory", async () => {
  const pieces = await prefixed(Array(64).fill(Buffer.alloc(2 ** 16, "x")));
  expect(pieces).toHaveLength(4);
});
