import { appendFileSync, closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "@podferry/system/files";
import { ifPossible } from "@podferry/system/if-possible";
import { listSegments, segmentPath, watchSegments } from "./segments.ts";

/** The segment had grown to `size` bytes at `atMs`. Stored as two doubles. */
export interface Mark {
  readonly size: number;
  readonly atMs: number;
}

const MARK_BYTES = 16;
const MARKS_AT_ONCE = 1024;
const RESOLUTION_MS = 20;

function indexPath(dir: string, segment: number): string {
  return join(dir, `times.${segment}`);
}

export function appendMark(dir: string, segment: number, { size, atMs }: Mark): void {
  const record = Buffer.alloc(MARK_BYTES);
  record.writeDoubleLE(size);
  record.writeDoubleLE(atMs, 8);
  appendFileSync(indexPath(dir, segment), record);
}

/** Notes when the log grows. What was written while nobody watched gets the time of the last such write. */
export function indexLogTimes(dir: string): () => void {
  let indexedTo = 0;
  let changed = false;
  let pause: NodeJS.Timeout | undefined;

  function mark(): void {
    const segment = listSegments(dir).at(-1);
    if (segment === undefined) return;
    const { size, mtimeMs } = statSync(segmentPath(dir, segment));
    if (size === 0 || segment + size === indexedTo) return;
    appendMark(dir, segment, { size, atMs: mtimeMs });
    indexedTo = segment + size;
  }

  function onChange(): void {
    changed = pause !== undefined;
    if (changed) return;
    // A full disk makes the times coarser, no more.
    ifPossible(mark);
    pause = setTimeout(() => {
      pause = undefined;
      if (changed) onChange();
    }, RESOLUTION_MS).unref();
  }

  const stopWatching = watchSegments(dir, onChange);
  onChange();
  return () => {
    stopWatching();
    clearTimeout(pause);
  };
}

/** The next marks that lie beyond `offset` in the segment, found without reading the whole index. */
export function marksAfter(dir: string, segment: number, offset: number): Mark[] {
  const fd = ifPresent(() => openSync(indexPath(dir, segment), "r"));
  if (fd === undefined) return [];
  const read = (first: number, count: number): Mark[] => {
    const bytes = Buffer.alloc(count * MARK_BYTES);
    const length = Math.floor(readSync(fd, bytes, 0, bytes.length, first * MARK_BYTES) / MARK_BYTES);
    return Array.from({ length }, (_, index) => ({
      size: bytes.readDoubleLE(index * MARK_BYTES),
      atMs: bytes.readDoubleLE(index * MARK_BYTES + 8),
    }));
  };
  try {
    let [low, high] = [0, Math.floor(fstatSync(fd).size / MARK_BYTES)];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((read(middle, 1)[0]?.size ?? 0) > offset) high = middle;
      else low = middle + 1;
    }
    // A torn write leaves nonsense behind it.
    return read(low, MARKS_AT_ONCE).filter(
      ({ size, atMs }) => Number.isSafeInteger(size) && atMs > 0 && atMs < 2 ** 50,
    );
  } finally {
    closeSync(fd);
  }
}
