/** Datagrams on a stream, each after two bytes of length. DNS over TCP has the same form. */
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { isIPv6 } from "node:net";
import { Duplex, type Readable, type Writable } from "node:stream";

/** For records whose first `headBytes` tell their whole size. */
export function splitRecords(
  headBytes: number,
  sizeOf: (head: Buffer) => number,
  deliver: (record: Buffer) => void,
): (bytes: Buffer) => void {
  let held: Buffer = Buffer.alloc(0);
  return (bytes) => {
    held = held.length > 0 ? Buffer.concat([held, bytes]) : bytes;
    while (held.length >= headBytes && held.length >= sizeOf(held)) {
      const record = held.subarray(0, sizeOf(held));
      held = held.subarray(record.length);
      deliver(record);
    }
  };
}

export function onRecords(stream: Readable, ...how: Parameters<typeof splitRecords>): void {
  stream.on("data", splitRecords(...how));
}

const splitDatagrams = (deliver: (data: Buffer) => void): ((bytes: Buffer) => void) =>
  splitRecords(
    2,
    (head) => 2 + head.readUInt16BE(),
    (record) => deliver(record.subarray(2)),
  );

const framed = (data: Buffer): Buffer => Buffer.concat([Buffer.from([data.length >> 8, data.length & 255]), data]);

export function onDatagrams(stream: Readable, deliver: (data: Buffer) => void): void {
  stream.on("data", splitDatagrams(deliver)).resume();
}

/** As on a real network, what finds no room is dropped. */
export function sendDatagram(stream: Writable, data: Buffer): void {
  if (stream.writable && !stream.writableNeedDrain) stream.write(framed(data));
}

export async function dialUdp(address: string, port: number): Promise<Duplex> {
  const socket = createSocket(isIPv6(address) ? "udp6" : "udp4");
  const split = splitDatagrams((data) => socket.send(data));
  const stream = new Duplex({
    read() {},
    write(bytes: Buffer, _encoding, done) {
      split(bytes);
      done();
    },
    destroy: (error, done) => socket.close(() => done(error)),
  }).on("error", () => {});
  socket.on("error", (error) => stream.destroy(error));
  socket.on("message", (data) => stream.readableLength < stream.readableHighWaterMark * 4 && stream.push(framed(data)));
  socket.connect(port, address);
  await once(socket, "connect");
  return stream;
}
