import fc from "fast-check";
import { expect, test } from "vitest";
import { readLines } from "./streams.ts";

async function linesOf(chunks, maxBytes) {
  const lines = [];
  for await (const line of readLines(chunks, maxBytes)) lines.push(line);
  return lines;
}

test("lines survive any chunking, and a torn last one is dropped", async () => {
  const line = fc.string({ unit: fc.constantFrom(..."aé€😀\r") });
  const property = fc.asyncProperty(fc.array(line), line, fc.integer({ min: 1, max: 9 }), async (lines, torn, size) => {
    const bytes = Buffer.from([...lines, torn].join("\n"));
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, i) =>
      bytes.subarray(i * size, (i + 1) * size),
    );
    expect(await linesOf(chunks)).toEqual(lines);
  });
  await fc.assert(property, { seed: 1 });
});

test("an endless line is refused", async () => {
  await expect(linesOf([Buffer.alloc(6), Buffer.alloc(6)], 10)).rejects.toThrow("longer than 10 bytes");
});
