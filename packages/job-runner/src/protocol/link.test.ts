import { once } from "node:events";
import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setImmediate as turn } from "node:timers/promises";
import { ProviderError } from "@podferry/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeFrame, FrameDecoder } from "./frames.ts";
import { FormatError } from "./job-directory.ts";
import { Link } from "./link.ts";

function connected(operations, noise = "") {
  const [up, down] = [new PassThrough(), new PassThrough()];
  down.write(noise);
  new Link(up, down, operations);
  return new Link(down, up);
}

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

test("any bytes give frames or a FormatError", () => {
  const property = fc.property(fc.uint8Array({ maxLength: 64 }), (bytes) => {
    try {
      const frames = new FrameDecoder().push(Buffer.from(bytes));
      expect(frames.reduce((sum, { payload }) => sum + 9 + payload.length, 0)).toBeLessThanOrEqual(bytes.length);
    } catch (error) {
      expect(error).toBeInstanceOf(FormatError);
    }
  });
  fc.assert(property, { seed: 1 });
});

test("a banner before the greeting is skipped", async () => {
  expect(await connected({ double: (n) => 2 * n }, "Welcome\0podferry\n").call("double", 21)).toBe(42);
});

test("an error keeps its kind and its code", async () => {
  const link = connected({
    refuse: () => Promise.reject(new ProviderError("not-found", "no such container")),
    dial: () => Promise.reject(Object.assign(new Error("refused"), { code: "ECONNREFUSED" })),
  });
  await expect(link.call("refuse")).rejects.toMatchObject({ kind: "not-found", message: "no such container" });
  await expect(link.call("dial")).rejects.toMatchObject({ code: "ECONNREFUSED" });
  await expect(link.call("constructor")).rejects.toMatchObject({ kind: "unsupported" });
});

test("each direction of a stream ends separately", async () => {
  const link = connected({ count: (_, channel) => void count(channel) });
  async function count(channel) {
    let length = 0;
    await once(
      channel.on("data", (bytes) => (length += bytes.length)),
      "end",
    );
    channel.end(String(length));
  }
  const channel = await link.stream("count");
  channel.end(Buffer.alloc(3_000_000));
  expect(String(await buffer(channel))).toBe("3000000");
  expect(link.isIdle).toBe(true);
});

test("a reader that stalls holds back its own writer, and no other call", async () => {
  let written = 0;
  const link = connected({
    flood(_, channel) {
      const more = () => {
        written += 65_536;
        channel.write(Buffer.alloc(65_536), more);
      };
      more();
    },
    ping: () => "pong",
  });
  const channel = await link.stream("flood");
  for (let count = 0; count < 50; count++) await turn();
  expect(await link.call("ping")).toBe("pong");
  expect(written).toBeLessThan(2 ** 20);
  channel.destroy();
});

test("a broken link fails the calls under way, and later ones", async () => {
  const link = connected({ hang: () => new Promise(() => {}) });
  const call = link.call("hang");
  link.fail(new Error("cut"));
  await expect(call).rejects.toThrow("cut");
  await expect(link.call("hang")).rejects.toThrow("cut");
});
