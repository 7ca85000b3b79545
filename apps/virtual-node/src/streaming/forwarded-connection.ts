import type { Duplex } from "node:stream";
import { finished } from "node:stream/promises";
import { messageOf } from "@podferry/core";
import type { Channel } from "./channel.ts";

export type Dial = (port: number) => Promise<Duplex>;

export interface ChannelPair {
  readonly data: Channel;
  readonly error: Channel;
}

export function parsePort(text: string | undefined): number | undefined {
  return /^\d{1,5}$/.test(text ?? "") && Number(text) >= 1 && Number(text) <= 65_535 ? Number(text) : undefined;
}

function join(data: Channel, socket: Duplex): Promise<void> {
  socket.on("error", () => {});
  if (data.destroyed) {
    socket.destroy();
    return Promise.resolve();
  }
  data.pipe(socket).pipe(data);
  socket.on("close", () => data.unpipe(socket).resume());
  // After an orderly end, the socket may still hold the client's last bytes.
  data.on("close", () => (data.readableEnded && data.writableFinished ? undefined : socket.destroy()));
  return finished(socket, { writable: false }).catch((error: unknown) => {
    // kubectl drops every forwarded connection at the first error, so one that was merely cut does not count.
    const { code } = error as NodeJS.ErrnoException;
    if (!data.destroyed && code !== "ECONNRESET" && code !== "EPIPE") throw error;
  });
}

/** Carries one TCP connection. Resolves once the pod's side has ended, and all that it sent has been passed on. */
export async function forwardConnection(dial: Dial, port: number, { data, error }: ChannelPair): Promise<void> {
  error.resume();
  try {
    await join(data, await dial(port));
  } catch (failure) {
    error.write(`error forwarding port ${port} to pod: ${messageOf(failure)}`);
    data.resume();
  }
  await Promise.all([data, error].map((channel) => finished(channel.end(), { readable: false }).catch(() => {})));
}
