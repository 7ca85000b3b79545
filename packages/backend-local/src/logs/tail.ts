import { type FileHandle, open } from "node:fs/promises";
import { unlessMissing } from "@podferry/system/files";
import { listSegments, segmentPath } from "./segments.ts";

export const BLOCK_BYTES = 64 * 1024;
export const NEWLINE = 0x0a;

/** Nothing if the segment has been rotated away. */
export function openSegment(dir: string, segment: number): Promise<FileHandle | undefined> {
  return unlessMissing(open(segmentPath(dir, segment)));
}

/** The offset at which the last `lines` lines begin, found by reading backwards. An unfinished line counts as one. */
export async function tailOffset(dir: string, lines: number): Promise<number> {
  const block = Buffer.allocUnsafe(BLOCK_BYTES);
  let wanted = lines;
  let logEnd: number | undefined;
  for (const segment of listSegments(dir).reverse()) {
    const file = await openSegment(dir, segment);
    if (!file) break;
    try {
      const { size } = await file.stat();
      logEnd ??= segment + size;
      if (lines === 0) return logEnd;
      for (let end = size; end > 0; end -= BLOCK_BYTES) {
        const start = Math.max(0, end - BLOCK_BYTES);
        await file.read(block, 0, end - start, start);
        for (let index = end - start - 1; index >= 0; index--) {
          const next = segment + start + index + 1;
          if (block[index] === NEWLINE && next !== logEnd && --wanted === 0) return next;
        }
      }
    } finally {
      await file.close();
    }
  }
  return 0;
}
