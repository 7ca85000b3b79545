import { deflateSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { DICTIONARY } from "./dictionary.ts";
import { CONTROL, controlFrame, dataFrame, FrameParser, MAX_CONTROL_BYTES, SpdyError } from "./frames.ts";
import { HeaderDecoder, HeaderEncoder, parseHeaderBlock } from "./headers.ts";
import { uint32 } from "./length-prefixed.ts";

const seeded = { seed: 1, numRuns: 300 };
const bytes = (maxLength) => fc.uint8Array({ maxLength }).map(Buffer.from);
const cuts = fc.array(fc.nat(), { maxLength: 12 });
const id = fc.integer({ min: 1, max: 2 ** 31 - 1 });

const sample = fc.oneof(
  fc.record({ streamId: id, data: bytes(80), fin: fc.boolean() }).map(({ streamId, data, fin }) => ({
    wire: dataFrame(streamId, data, fin),
    frames: [{ type: "data", streamId, data, fin }],
  })),
  fc.record({ streamId: id, block: bytes(40) }).map(({ streamId, block }) => ({
    wire: controlFrame(CONTROL.synStream, uint32(streamId), Buffer.alloc(6), block),
    frames: [{ type: "open", streamId, block, fin: false }],
  })),
  id.map((streamId) => ({
    wire: controlFrame(CONTROL.reset, uint32(streamId), uint32(5)),
    frames: [{ type: "reset", streamId }],
  })),
  id.map((id) => ({ wire: controlFrame(CONTROL.ping, uint32(id)), frames: [{ type: "ping", id }] })),
  bytes(20).map((payload) => ({ wire: controlFrame(99, payload), frames: [] })),
);

function parse(wire, points = []) {
  const parser = new FrameParser();
  const edges = [0, ...points.map((point) => point % (wire.length + 1)).sort((a, b) => a - b), wire.length];
  return edges.slice(1).flatMap((end, index) => [...parser.push(wire.subarray(edges[index], end))]);
}

/** What the frames mean, however the data was cut. */
const meaning = (frames) =>
  frames.flatMap((frame) =>
    frame.type === "data"
      ? [...[...frame.data].map((byte) => `${frame.streamId}:${byte}`), ...(frame.fin ? [`${frame.streamId}:fin`] : [])]
      : [frame],
  );

function outcome(work) {
  try {
    return work();
  } catch (error) {
    if (error instanceof SpdyError) return error.message;
    throw error;
  }
}

test("frames survive being cut anywhere", () => {
  const property = fc.property(fc.array(sample), cuts, (samples, points) => {
    const parsed = parse(Buffer.concat(samples.map(({ wire }) => wire)), points);
    expect(meaning(parsed)).toEqual(meaning(samples.flatMap(({ frames }) => frames)));
  });
  fc.assert(property, seeded);
});

test("damaged input gives frames or a protocol error, the same however it is cut", () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1 });
  const property = fc.property(fc.array(sample, { minLength: 1 }), damage, cuts, (samples, changes, points) => {
    const wire = Buffer.concat(samples.map(({ wire }) => wire));
    for (const [at, value] of changes) wire[at % wire.length] = value;
    expect(outcome(() => meaning(parse(wire, points)))).toEqual(outcome(() => meaning(parse(wire))));
  });
  fc.assert(property, seeded);
});

test("an oversized control frame is refused from its header alone", () => {
  const header = controlFrame(CONTROL.synStream, Buffer.alloc(MAX_CONTROL_BYTES + 1)).subarray(0, 8);
  expect(() => parse(header)).toThrow("control frame is larger");
});

test("the dictionary has the checksum that peers announce", () => {
  expect(deflateSync("", { dictionary: DICTIONARY }).readUInt32BE(2)).toBe(0xe3c6a7c2);
});

test("header blocks decode in sequence", async () => {
  const headers = fc.dictionary(fc.stringMatching(/^[a-z]{1,9}$/), fc.string({ unit: "grapheme" }));
  const property = fc.asyncProperty(fc.array(headers), async (blocks) => {
    const [encoder, decoder] = [new HeaderEncoder(), new HeaderDecoder()];
    for (const block of blocks.map((fields) => new Map(Object.entries(fields)))) {
      expect(await decoder.decode(encoder.encode(block))).toEqual(block);
    }
    decoder.close();
  });
  await fc.assert(property, { ...seeded, numRuns: 30 });
});

test("a header block that inflates past the limit is refused", async () => {
  const bomb = new HeaderEncoder().encode(new Map([["a", "a".repeat(2 ** 22)]]));
  expect(bomb.length).toBeLessThan(MAX_CONTROL_BYTES);
  await expect(new HeaderDecoder().decode(bomb)).rejects.toThrow("too large");
});

test("noise is no header block", async () => {
  const property = fc.asyncProperty(bytes(60), async (noise) => {
    await expect(new HeaderDecoder().decode(noise)).rejects.toThrow(SpdyError);
    expect(() => parseHeaderBlock(Buffer.concat([uint32(2 ** 32 - 1), noise]))).toThrow(SpdyError);
  });
  await fc.assert(property, { ...seeded, numRuns: 100 });
});
