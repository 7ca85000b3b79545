import { once } from "node:events";
import { connect, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { HostPort } from "@podferry/system/host-port";
import { serveConnection } from "@podferry/transport/connection";

export const TCP_OPTIONS = { allowHalfOpen: true, noDelay: true, keepAlive: true, keepAliveInitialDelay: 60_000 };
const MAX_LINE_BYTES = 256;
const GREETING_MS = 10_000;

export async function dialTcp({ host, port }: HostPort, timeoutMs = 60_000): Promise<Socket> {
  const socket = connect({ host, port, ...TCP_OPTIONS, autoSelectFamily: true }).on("error", () => {});
  const timedOut = Object.assign(new Error(`connect ETIMEDOUT ${host}:${port}`), { code: "ETIMEDOUT" });
  const timer = setTimeout(() => socket.destroy(timedOut), timeoutMs);
  await once(socket, "connect").finally(() => clearTimeout(timer));
  return socket;
}

/** A stream that breaks resets the socket. After an orderly end, half of a reply would pass for all of it. */
export function splice(socket: Socket, channel: Duplex): void {
  const reset = (): void => void (socket.destroyed || socket.resetAndDestroy());
  if (channel.errored) reset();
  channel.once("error", reset);
  serveConnection(socket, channel);
}

/** The first words on a connection. What follows them stays unread. */
export async function readGreeting(stream: Duplex, size?: number): Promise<string> {
  const timer = setTimeout(() => stream.destroy(), GREETING_MS);
  const bytes: number[] = [];
  let wake = (): void => {};
  const onChange = (): void => wake();
  stream
    .on("error", () => {})
    .on("readable", onChange)
    .on("close", onChange)
    .on("end", onChange);
  try {
    while (size === undefined ? bytes.at(-1) !== 10 : bytes.length < size) {
      if (stream.destroyed || stream.readableEnded || bytes.length > MAX_LINE_BYTES) {
        stream.destroy();
        throw new Error("the other end gave no greeting");
      }
      const byte: Buffer | null = stream.read(1);
      if (byte) bytes.push(byte.readUInt8());
      else
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
    }
    return Buffer.from(bytes).toString("latin1").trimEnd();
  } finally {
    clearTimeout(timer);
    stream.off("readable", onChange).off("close", onChange).off("end", onChange);
  }
}

/** Says what the connection is for, and waits to be told the same in return. */
export async function greet<Stream extends Duplex>(stream: Stream, words: string): Promise<Stream> {
  stream.write(`${words}\n`);
  if ((await readGreeting(stream)) === words) return stream;
  stream.destroy();
  throw new Error("another program answers at that port");
}
