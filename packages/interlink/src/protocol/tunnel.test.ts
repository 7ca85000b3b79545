import { randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { PassThrough } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Tunnel } from "./tunnel.ts";
import { connectionOver, relaySession, sessionOver } from "./tunnel-session.ts";

/** Two WebSockets joined in memory. */
function socketPair() {
  const ends = [new EventEmitter(), new EventEmitter()];
  let open = true;
  const close = () => {
    if (open) setImmediate(() => ends.map((end) => end.emit("close")));
    open = false;
  };
  return ends.map((end, index) => {
    const deliver = (data) => ends[1 - index].emit("message", Buffer.from(data), typeof data !== "string");
    return Object.assign(end, { send: (data) => open && setImmediate(deliver, data), close, terminate: close });
  });
}

const tunnelPair = () => socketPair().map((socket) => new Tunnel(socket));

test("an unread channel holds back its sender, and neither its neighbours nor its data suffer", async () => {
  const [near, far] = tunnelPair();
  const data = randomBytes(5 * 2 ** 20);
  near.channels[0].end(data);
  near.channels[1].end("other");
  expect(await text(far.channels[1])).toBe("other");
  expect(far.channels[0].readableLength).toBe(2 ** 20);
  expect((await buffer(far.channels[0])).equals(data)).toBe(true);
  near.close();
});

test("a connection that is cut fails, where one that was ended does not", async () => {
  for (const ended of [true, false]) {
    const [near, far] = tunnelPair();
    const received = text(connectionOver(near));
    if (ended) await once(far.channels[0].end("all"), "finish");
    far.close();
    if (ended) expect(await received).toBe("all");
    else await expect(received).rejects.toThrow("cut");
  }
});

test("a client that vanishes hangs up without ending the process's input", async () => {
  const [near, far] = tunnelPair();
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const process = { stdin, stdout, stderr, exitCode: new Promise(() => {}), close: vi.fn() };
  void relaySession(far, process);
  const session = sessionOver(near);
  session.close();
  await expect(session.exitCode).rejects.toThrow("without an exit code");
  expect(await text(session.stdout)).toBe("");
  expect(process.close).toHaveBeenCalled();
  expect(stdin.writableEnded).toBe(false);
});

test("any frames are taken or end the tunnel, and never throw or pile up", () => {
  const frame = fc.tuple(fc.nat(3), fc.nat(3), fc.constantFrom(0, 1, 4, 600_000));
  const message = fc.oneof(
    frame.map(([type, channel, size]) => [Buffer.concat([Buffer.of(type, channel), Buffer.alloc(size, 255)]), true]),
    fc.uint8Array({ maxLength: 3 }).map((bytes) => [Buffer.from(bytes), true]),
    fc.json().map((json) => [Buffer.from(json), false]),
  );
  const property = fc.property(fc.array(message), (messages) => {
    const [socket] = socketPair();
    const tunnel = new Tunnel(socket);
    for (const [data, binary] of messages) socket.emit("message", data, binary);
    tunnel.close();
    return tunnel.channels.every((channel) => channel.readableLength <= 2 ** 20);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
