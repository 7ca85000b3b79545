import { addAbortSignal, type Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { LogChunk, LogSelection } from "@podferry/core";
import { readFrames } from "@podferry/transport/frames";
import { decodeLogChunk, encodeLogChunk, framedLog, type Instance } from "./framed-log.ts";
import { readLog } from "./read-log.ts";

/** Sends a log of `dir` to `remoteLog` at the channel's other end. */
export function serveLog(
  dir: string,
  address: Instance & { readonly selection: LogSelection },
  channel: Duplex,
  isOver: () => boolean,
): void {
  const hangUp = new AbortController();
  channel.once("close", () => hangUp.abort());
  async function* records(): AsyncGenerator<Buffer> {
    const log = framedLog(dir, address, isOver);
    for await (const chunk of readLog(log, address.selection, hangUp.signal)) yield encodeLogChunk(chunk);
  }
  if (!channel.destroyed) pipeline(records, channel).catch((error) => channel.destroy(error));
}

/** An abort hangs up, whether or not anything has been read, and is no error. */
export function remoteLog(channel: Duplex, signal: AbortSignal): AsyncIterable<LogChunk> {
  addAbortSignal(signal, channel);
  return (async function* () {
    try {
      for await (const frame of readFrames(channel)) yield decodeLogChunk(frame);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  })();
}
