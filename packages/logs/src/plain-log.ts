import { type FileHandle, open } from "node:fs/promises";
import type { LogChunk } from "@podferry/core";
import { unlessMissing } from "@podferry/system/files";
import { type Block, NEWLINE, type StoredLog } from "./read-log.ts";
import { listSegments, segmentPath, watchSegments } from "./segments.ts";
import { type Mark, marksAfter } from "./time-index.ts";

const BLOCK_BYTES = 64 * 1024;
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
      const file = await unlessMissing(open(segmentPath(this.dir, segment)));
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

async function* backwards(dir: string): AsyncGenerator<Block> {
  for (const segment of listSegments(dir).reverse()) {
    const file = await unlessMissing(open(segmentPath(dir, segment)));
    if (!file) return;
    try {
      for (let end = (await file.stat()).size; end > 0; end -= BLOCK_BYTES) {
        const offset = Math.max(0, end - BLOCK_BYTES);
        const { buffer } = await file.read(Buffer.alloc(end - offset), { position: offset });
        yield { segment, offset, bytes: buffer };
      }
    } finally {
      await file.close();
    }
  }
}

/**
 * What a local container's shim writes: bare output, since `dd` can add nothing to it, with the times in an index
 * beside it. It grows until `ended` resolves.
 */
export function plainLog(dir: string, ended = Promise.resolve()): StoredLog {
  return {
    backwards: () => backwards(dir),
    cursor({ segment, offset }) {
      const cursor = new LogCursor(dir, segment + offset);
      return () => cursor.available();
    },
    watch(onChange) {
      void ended.then(() => onChange(true));
      const stopWatching = watchSegments(dir, () => onChange(false));
      const poll = setInterval(onChange, FOLLOW_POLL_MS, false);
      return () => {
        clearInterval(poll);
        stopWatching();
      };
    },
  };
}
