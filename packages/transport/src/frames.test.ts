import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeFrame, FrameDecoder, FrameError } from "./frames.ts";

test("frames survive any split of their bytes", () => {
  const frames = fc.array(fc.record({ kind: fc.nat(255), id: fc.nat(), payload: fc.uint8Array().map(Buffer.from) }));
  const property = fc.property(frames, fc.integer({ min: 1, max: 40 }), (sent, size) => {
    const bytes = Buffer.concat(sent.map(({ kind, id, payload }) => encodeFrame(kind, id, payload)));
    const decoder = new FrameDecoder();
    const received = [];
    for (let at = 0; at < bytes.length; at += size) received.push(...decoder.push(bytes.subarray(at, at + size)));
    expect(received).toEqual(sent);
  });
  fc.assert(property, { seed: 1 });
});

test("any bytes give frames or a FrameError", () => {
  const property = fc.property(fc.uint8Array({ maxLength: 64 }), (bytes) => {
    try {
      const frames = new FrameDecoder().push(Buffer.from(bytes));
      expect(frames.reduce((sum, { payload }) => sum + 9 + payload.length, 0)).toBeLessThanOrEqual(bytes.length);
    } catch (error) {
      expect(error).toBeInstanceOf(FrameError);
    }
  });
  fc.assert(property, { seed: 1 });
});
