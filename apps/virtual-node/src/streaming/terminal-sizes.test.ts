import fc from "fast-check";
import { expect, test } from "vitest";
import { sizeReader } from "./terminal-sizes.ts";

test("the last size gets through, after any noise and however the stream is cut", () => {
  const property = fc.property(fc.string(), fc.nat(65_535), fc.nat(65_535), fc.nat(80), (noise, Width, Height, cut) => {
    const sizes = [];
    const read = sizeReader((size) => sizes.push(size));
    const wire = Buffer.from(`${noise}{"width":1,"height":2}${JSON.stringify({ Width, Height })}\n`);
    read(wire.subarray(0, cut));
    read(wire.subarray(cut));
    expect(sizes.at(-1)).toEqual({ columns: Width, rows: Height });
  });
  fc.assert(property, { seed: 1 });
});

test.each(['{"Width":-1,"Height":2}', '{"Width":"80","Height":2}', "{}", "}"])("%s is no size", (message) => {
  const sizes = [];
  sizeReader((size) => sizes.push(size))(Buffer.from(message));
  expect(sizes).toEqual([]);
});
