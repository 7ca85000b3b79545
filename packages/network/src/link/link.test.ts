import { once } from "node:events";
import { createServer } from "node:net";
import { PassThrough } from "node:stream";
import { listenOnLoopback } from "@podferry/testkit/listening";
import fc from "fast-check";
import { expect, test } from "vitest";
import { onDatagrams, sendDatagram } from "./datagrams.ts";
import { readTicket, ticketFor } from "./keys.ts";
import { acceptLink, connectLink, MAX_STREAMS } from "./secure-link.ts";
import { dialTcp, readGreeting } from "./sockets.ts";

async function socketPair({ onTestFinished }) {
  const server = createServer();
  const port = await listenOnLoopback(server);
  const [[far], near] = await Promise.all([once(server, "connection"), dialTcp({ host: "127.0.0.1", port })]);
  onTestFinished(() => void [server.close(), near.destroy()]);
  return [near, far];
}

test("datagrams keep their bounds however the stream is cut", () => {
  const property = fc.property(
    fc.array(fc.uint8Array({ maxLength: 300 }), { maxLength: 8 }),
    fc.integer({ min: 1, max: 400 }),
    (sent, size) => {
      const [wire, reader, got] = [new PassThrough(), new PassThrough(), []];
      for (const data of sent) sendDatagram(wire, Buffer.from(data));
      const bytes = wire.read() ?? Buffer.alloc(0);
      onDatagrams(reader, (data) => got.push(new Uint8Array(data)));
      for (let at = 0; at < bytes.length; at += size) reader.emit("data", bytes.subarray(at, at + size));
      expect(got).toEqual(sent);
    },
  );
  fc.assert(property, { seed: 1 });
});

test("a ticket holds for its own grant and key, and no change of it does", () => {
  const grant = { uid: "u", from: "10.0.0.1", port: 80, protocol: "TCP" };
  const { ticket, proof } = ticketFor("key", grant);
  expect([readTicket("key", ticket), readTicket("other", ticket)]).toEqual([{ ...grant, proof }, undefined]);
  const property = fc.property(
    fc.nat(ticket.length),
    fc.nat(3),
    fc.string({ unit: "binary", maxLength: 3 }),
    (at, cut, put) => {
      const changed = ticket.slice(0, at) + put + ticket.slice(at + cut);
      return changed === ticket || readTicket("key", changed) === undefined;
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a greeting leaves what follows it, and one without an end is cut off", async () => {
  const stream = new PassThrough();
  stream.write("hello\nrest");
  expect([await readGreeting(stream), String(stream.read())]).toEqual(["hello", "rest"]);
  await expect(readGreeting(new PassThrough().end("x".repeat(1000)))).rejects.toThrow("no greeting");
  await expect(readGreeting(new PassThrough().end("half"))).rejects.toThrow("no greeting");
});

test("a link needs the key", async (context) => {
  const [near, far] = await socketPair(context);
  const outcomes = await Promise.allSettled([
    connectLink(near, "me", "a".repeat(32), {}),
    acceptLink(
      far,
      () => "b".repeat(32),
      () => ({}),
    ),
  ]);
  expect(outcomes.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
});

test("streams are limited in number, and those that nobody reads hold little", async (context) => {
  const [near, far] = await socketPair(context);
  const held = [];
  const served = { hold: (_, channel) => void held.push(channel), count: () => held.length };
  const key = "k".repeat(32);
  const [{ link }] = await Promise.all([
    connectLink(near, "me", key, {}),
    acceptLink(
      far,
      () => key,
      () => served,
    ),
  ]);
  const streams = await Promise.all(Array.from({ length: MAX_STREAMS }, () => link.stream("hold", null)));
  await expect(link.stream("hold", null)).rejects.toMatchObject({ code: "ENOBUFS" });
  streams.pop().destroy();
  for (const stream of streams.slice(0, 20)) stream.write(Buffer.alloc(1 << 20));
  expect(await link.call("count", null)).toBe(MAX_STREAMS);
  expect(Math.max(...held.map(({ readableLength }) => readableLength))).toBe(64 * 1024);
});
