import { once } from "node:events";
import { connect, createServer } from "node:net";
import { PassThrough } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { serveConnection } from "./connection.ts";
import { Link } from "./link.ts";

/** A channel to a port that `listener` serves. */
async function forwardedTo(listener, allowHalfOpen = true) {
  const server = createServer({ allowHalfOpen: true }, listener).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const [up, down] = [new PassThrough(), new PassThrough()];
  new Link(up, down, {
    connect: (port, channel) => serveConnection(connect({ host: "127.0.0.1", port, allowHalfOpen }), channel),
  });
  return new Link(down, up).stream("connect", server.address().port);
}

test("a port can answer after its input has ended", async () => {
  const channel = await forwardedTo((socket) => socket.resume().on("end", () => socket.end(`${socket.bytesRead}`)));
  expect(await text(channel.end(Buffer.alloc(3_000_000)))).toBe("3000000");
});

test("what a port sent before it closed arrives whole at a late reader", async () => {
  let closed;
  const size = 512 * 1024 + 1000;
  const hasClosed = new Promise((resolve) => (closed = resolve));
  const channel = await forwardedTo((socket) => socket.on("close", closed).resume().end(Buffer.alloc(size)), false);
  await hasClosed;
  expect((await buffer(channel)).length).toBe(size);
});

test("a reset fails the channel", async () => {
  const channel = await forwardedTo((socket) => socket.once("data", () => socket.resetAndDestroy()));
  channel.write("x");
  await expect(text(channel)).rejects.toMatchObject({ code: "ECONNRESET" });
});
