import type { LogChunk } from "@podferry/core";
import { readFrames } from "./frames.ts";

const STAMP_BYTES = "2006-01-02T15:04:05.000000000Z ".length;
/** Docker stores a longer line as several entries, all with the time of the first. */
const PART_BYTES = 16_384;
const NEWLINE = Buffer.from("\n");

export interface Entry extends LogChunk {
  readonly channel: string;
  /** To the nanosecond, and of fixed width. */
  readonly stamp: string;
}

function entryOf(channel: string, bytes: Buffer): Entry {
  const stamp = bytes.toString("latin1", 0, STAMP_BYTES - 1);
  const atMs = Date.parse(stamp);
  if (Number.isNaN(atMs)) throw new Error("Docker sent a log entry without a time");
  return { channel, stamp, atMs, data: bytes.subarray(STAMP_BYTES) };
}

async function* framedEntries(source: AsyncIterable<Buffer>): AsyncGenerator<Entry> {
  const splitLines = new Map<string, string>();
  for await (const frame of readFrames(source)) {
    if (frame.channel === "daemon") throw new Error(frame.data.toString().trim());
    const entry = entryOf(frame.channel, frame.data);
    const { channel, stamp, data } = entry;
    const unterminated = data.at(-1) !== NEWLINE[0];
    if (unterminated && data.length === PART_BYTES) splitLines.set(channel, stamp);
    // Docker 20.10 drops the newline of a line that it has split.
    const lostNewline = unterminated && data.length < PART_BYTES && splitLines.get(channel) === stamp;
    yield lostNewline ? { ...entry, data: Buffer.concat([data, NEWLINE]) } : entry;
  }
}

/** With a TTY there are no frames: an entry ends with its line, or where its time is repeated. */
async function* unframedEntries(source: AsyncIterable<Buffer>): AsyncGenerator<Entry> {
  let pending: Buffer = Buffer.alloc(0);
  for await (const chunk of source) {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length > STAMP_BYTES) {
      const lineEnd = pending.indexOf(NEWLINE) + 1;
      const line = lineEnd > 0 ? pending.subarray(0, lineEnd) : pending;
      const end = Math.max(line.indexOf(pending.subarray(0, STAMP_BYTES), STAMP_BYTES), 0) || lineEnd;
      if (end === 0) break;
      yield entryOf("tty", pending.subarray(0, end));
      pending = pending.subarray(end);
    }
  }
  if (pending.length > 0) yield entryOf("tty", pending);
}

/** Reads Docker's reply to a request for logs with timestamps. */
export function parseLogs(source: AsyncIterable<Buffer>, tty: boolean): AsyncIterable<Entry> {
  return tty ? unframedEntries(source) : framedEntries(source);
}
