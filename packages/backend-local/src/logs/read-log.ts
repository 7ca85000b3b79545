import type { FileHandle } from "node:fs/promises";
import type { LogChunk } from "@podferry/core";
import { listSegments, watchSegments } from "./segments.ts";
import { BLOCK_BYTES, NEWLINE, openSegment } from "./tail.ts";
import { type Mark, marksAfter } from "./time-index.ts";

/** Some network file systems tell of no change. */
const FOLLOW_POLL_MS = 500;

/** Reads on from an offset, one block at a time, so a slow reader holds one block. */
class LogCursor {
  /** Rotation took the start of the line at the offset. */
  #midLine = false;

  constructor(
    private readonly dir: string,
    private offset: number,
  ) {}

  /** What has been written so far. */
  async *available(): AsyncGenerator<LogChunk> {
    const segments = listSegments(this.dir);
    for (const [index, segment] of segments.entries()) {
      if ((segments[index + 1] ?? Number.POSITIVE_INFINITY) <= this.offset) continue;
      const file = await openSegment(this.dir, segment);
      if (!file) continue;
      try {
        this.#midLine ||= this.offset < segment;
        this.offset = Math.max(this.offset, segment);
        yield* this.#restOf(file, segment);
      } finally {
        await file.close();
      }
    }
  }

  async *#restOf(file: FileHandle, segment: number): AsyncGenerator<LogChunk> {
    const { size, mtimeMs } = await file.stat();
    let marks: Mark[] = [];
    let block = Buffer.alloc(0);
    for (let at = this.offset - segment; at < size; at = this.offset - segment) {
      if (block.length === 0) {
        const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(Math.min(BLOCK_BYTES, size - at)), {
          position: at,
        });
        if (bytesRead === 0) return;
        block = buffer.subarray(0, bytesRead);
      }
      if (marks.length === 0)
        marks = marksAfter(this.dir, segment, at)
          .filter((mark) => mark.size > at)
          .reverse();
      if (marks.length === 0) marks = [{ size, atMs: mtimeMs }];
      const mark = marks.at(-1) as Mark;
      const piece = block.subarray(0, Math.max(0, mark.size - at));
      if (at + piece.length >= mark.size) marks.pop();
      block = block.subarray(piece.length);
      this.offset += piece.length;
      const data = this.#midLine ? piece.subarray(piece.indexOf(NEWLINE) + 1) : piece;
      this.#midLine = false;
      if (data.length > 0) yield { atMs: Math.round(mark.atMs), data };
    }
  }
}

/** With `ended`, follows the log until that promise resolves. */
export async function* readLog(
  dir: string,
  offset: number,
  ended: Promise<void> | undefined,
  signal: AbortSignal,
): AsyncGenerator<LogChunk> {
  const cursor = new LogCursor(dir, offset);
  let whole = ended === undefined;
  let changed = true;
  let wake = (): void => {};
  const onChange = (): void => {
    changed = true;
    wake();
  };
  void ended?.then(() => {
    whole = true;
    onChange();
  });
  const stopWatching = ended && watchSegments(dir, onChange);
  const poll = ended && setInterval(onChange, FOLLOW_POLL_MS);
  signal.addEventListener("abort", onChange);
  try {
    for (let last = false; !last && !signal.aborted; ) {
      if (!changed) await new Promise<void>((resolve) => (wake = resolve));
      changed = false;
      last = whole;
      for await (const chunk of cursor.available()) {
        if (signal.aborted) return;
        yield chunk;
      }
    }
  } finally {
    signal.removeEventListener("abort", onChange);
    clearInterval(poll);
    stopWatching?.();
  }
}
