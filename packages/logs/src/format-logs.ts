import type { LogChunk, LogRequest } from "@podferry/core";
import { NEWLINE } from "./read-log.ts";

function stampOf(atMs: number): Buffer {
  const microseconds = String(Math.floor((atMs % 1) * 1000)).padStart(3, "0");
  return Buffer.from(`${new Date(atMs).toISOString().slice(0, -1)}${microseconds}000Z `);
}

/** A line counts as written when it began, so `since` never cuts one in two. */
async function* since(chunks: AsyncIterable<LogChunk>, sinceMs: number): AsyncIterable<LogChunk> {
  let reached = false;
  let midLine = false;
  for await (const { atMs, data } of chunks) {
    if (data.length === 0) continue;
    const from: number = !reached && midLine ? data.indexOf(NEWLINE) + 1 : 0;
    reached ||= atMs >= sinceMs && (!midLine || from > 0);
    midLine = data.at(-1) !== NEWLINE;
    if (reached && from < data.length) yield { atMs, data: data.subarray(from) };
  }
}

async function* stamped(chunks: AsyncIterable<LogChunk>): AsyncIterable<LogChunk> {
  let midLine = false;
  for await (const { atMs, data } of chunks) {
    const stamp = stampOf(atMs);
    const parts: Uint8Array[] = [];
    for (let from = 0; from < data.length; ) {
      const end = data.indexOf(NEWLINE, from) + 1 || data.length;
      if (!midLine) parts.push(stamp);
      parts.push(data.subarray(from, end));
      midLine = data[end - 1] !== NEWLINE;
      from = end;
    }
    yield { atMs, data: Buffer.concat(parts) };
  }
}

/** Applies the options that a runtime leaves to the engine: `sinceMs`, `timestamps` and `limitBytes`. */
export async function* formatLogs(
  chunks: AsyncIterable<LogChunk>,
  { sinceMs, timestamps, limitBytes }: Pick<LogRequest, "sinceMs" | "timestamps" | "limitBytes">,
): AsyncIterable<Uint8Array> {
  const recent = sinceMs === undefined ? chunks : since(chunks, sinceMs);
  let room = limitBytes || Number.POSITIVE_INFINITY;
  for await (const { data } of timestamps ? stamped(recent) : recent) {
    if (data.length > 0) yield data.length > room ? data.subarray(0, room) : data;
    room -= data.length;
    if (room <= 0) return;
  }
}
