import { randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { PassThrough } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { relaySession, sessionOver } from "@podferry/transport/session-wire";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Tunnel } from "./tunnel.ts";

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
  near.outgoing[0].end(data);
  near.outgoing[1].end("other");
  expect(await text(far.incoming[1])).toBe("other");
  expect(far.incoming[0].readableLength).toBe(2 ** 20);
  expect((await buffer(far.incoming[0])).equals(data)).toBe(true);
  near.close();
});

test("a connection that is cut fails, where one that was ended does not", async () => {
  for (const ended of [true, false]) {
    const [near, far] = tunnelPair();
    const received = text(near.connection());
    if (ended) await once(far.outgoing[0].end("all"), "finish");
    far.close();
    if (ended) expect(await received).toBe("all");
    else await expect(received).rejects.toThrow("cut");
  }
});

test("a client that vanishes hangs up without ending the process's input", async () => {
  const [near, far] = tunnelPair();
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  const process = { stdin, stdout, stderr, exitCode: new Promise(() => {}), close: vi.fn() };
  relaySession(process, far);
  const session = sessionOver(near);
  session.close();
  await expect(session.exitCode).rejects.toThrow("without an exit code");
  expect(await text(session.stdout)).toBe("");
  expect(process.close).toHaveBeenCalled();
  expect(stdin.writableEnded).toBe(false);
});

test("the messages are those of the manual, and a peer that overruns its 1 MiB is cut off", async () => {
  const socket = Object.assign(new EventEmitter(), { send: vi.fn(), close: vi.fn() });
  const tunnel = new Tunnel(socket);
  const receive = (channel, size) =>
    socket.emit("message", Buffer.concat([Buffer.of(0, channel), Buffer.alloc(size)]), true);
  await once(tunnel.outgoing[2].end("hi"), "finish");
  receive(1, 2 ** 18);
  tunnel.incoming[1].read();
  expect(socket.send.mock.calls.map(([message]) => message.toString("hex"))).toEqual([
    "00026869",
    "0102",
    "020100040000",
  ]);
  receive(0, 2 ** 20 - 1);
  expect(socket.close).not.toHaveBeenCalled();
  receive(0, 2);
  expect(socket.close).toHaveBeenCalledWith(1002, "malformed message");
  socket.emit("close");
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
    return tunnel.incoming.every((channel) => channel.readableLength <= 2 ** 20);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
