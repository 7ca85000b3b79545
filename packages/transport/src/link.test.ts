import { once } from "node:events";
import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setImmediate as turn } from "node:timers/promises";
import { ProviderError } from "@podferry/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeFrame, encodeJsonFrame } from "./frames.ts";
import { Link } from "./link.ts";

function connected(operations, noise = "") {
  const [up, down] = [new PassThrough(), new PassThrough()];
  down.write(noise);
  new Link(up, down, operations);
  return new Link(down, up);
}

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

test("both ends open streams at once", async () => {
  const [up, down] = [new PassThrough(), new PassThrough()];
  const signing = (name) => ({ sign: (text, channel) => void channel.end(`${name} ${text}`) });
  const ends = [new Link(up, down, signing("server")), new Link(down, up, signing("client"), "client")];
  const channels = await Promise.all(ends.flatMap((end) => [end.stream("sign", 1), end.stream("sign", 2)]));
  const replies = await Promise.all(channels.map(buffer));
  expect(replies.map(String)).toEqual(["client 1", "client 2", "server 1", "server 2"]);
});

const [OPEN, REPLY, DATA, END, CREDIT, CLOSE] = [0, 1, 2, 3, 4, 5];
const WINDOW = 512 * 1024;
const opening = (id) => encodeJsonFrame(OPEN, id, { name: "hold", request: null });

/** A server that never reads its streams, and the pipes by which a test plays its peer. */
function holdingServer() {
  const [input, output, held] = [new PassThrough(), new PassThrough(), []];
  const link = new Link(input, output, { hold: (_, channel) => void held.push(channel) });
  return { link, output, held, send: (...frames) => input.emit("data", Buffer.concat(frames)) };
}

test("the wire is the one that runners of format 1 speak", async () => {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const opened = new Link(input, output).stream("connect", 80);
  expect(output.read().toString("latin1")).toBe('\0\0\0\0\x01\0\0\0\x1f{"name":"connect","request":80}');
  input.write("\0podferry link 1\0\x01\0\0\0\x01\0\0\0\x04null");
  const channel = await opened;
  channel.end("hi");
  await once(channel, "finish");
  expect(output.read().toString("latin1")).toBe("\x02\0\0\0\x01\0\0\0\x02hi\x03\0\0\0\x01\0\0\0\0");
  // They send a write whole, however little credit is left.
  input.write(Buffer.concat([WINDOW - 1, WINDOW].map((size) => encodeFrame(DATA, 1, Buffer.alloc(size)))));
  input.write(encodeFrame(END, 1));
  expect((await buffer(channel)).length).toBe(2 * WINDOW - 1);
});

test.each([
  ["overran", [encodeFrame(DATA, 1, Buffer.alloc(WINDOW)), encodeFrame(DATA, 1, Buffer.alloc(1))]],
  ["after the end", [encodeFrame(END, 1), encodeFrame(DATA, 1, Buffer.alloc(1))]],
  ["not a count", [encodeJsonFrame(CREDIT, 1, "many")]],
  ["not the peer's to open", [opening(1)]],
  ["not the peer's to open", [opening(2 ** 31 + 1)]],
])("a peer that breaks a rule is cut off: %s", (words, frames) => {
  const { link, output, send } = holdingServer();
  send(opening(1), ...frames);
  expect(link.failure.message).toContain(words);
  expect(output.writableEnded).toBe(true);
});

test("an unread stream keeps its own bytes, and none that came with them", () => {
  const { held, send } = holdingServer();
  send(opening(1), encodeFrame(DATA, 1, Buffer.alloc(3)), encodeFrame(DATA, 2, Buffer.alloc(60_000)));
  expect(held[0].read().buffer.byteLength).toBe(3);
});

test("any frames are taken or end the link, and never throw or pile up", () => {
  const id = fc.integer({ min: 1, max: 2 });
  const block = Buffer.alloc(200_000);
  const frame = fc.oneof(
    { weight: 8, arbitrary: id.map((each) => encodeFrame(DATA, each, block)) },
    fc
      .tuple(fc.constantFrom(OPEN, REPLY, END, CREDIT, CLOSE, 6), id, fc.jsonValue({ maxDepth: 1 }))
      .map((all) => encodeJsonFrame(...all)),
    fc.uint8Array({ maxLength: 12 }).map(Buffer.from),
  );
  const property = fc.property(fc.array(frame), (frames) => {
    const { held, send } = holdingServer();
    for (const each of [opening(1), opening(2), ...frames]) send(each);
    return held.every((channel) => channel.readableLength < WINDOW + block.length);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
