import type { LogChunk, LogSelection } from "@podferry/core";

export const NEWLINE = 0x0a;

export interface Position {
  readonly segment: number;
  /** In the segment's output, which need not be its file's bytes. */
  readonly offset: number;
}

export interface Block extends Position {
  readonly bytes: Uint8Array;
}

/** One instance's output, in numbered files of which the last may grow and the first may go. */
export interface StoredLog {
  /** All of the output, from its last block to its first. */
  backwards(): AsyncIterable<Block>;
  /** Each call of the result gives what has been written since the one before. */
  cursor(from: Position): () => AsyncIterable<LogChunk>;
  /** Calls `onChange` when the log may have grown, and says if no more will come. The result stops it. */
  watch(onChange: (isWhole: boolean) => void): () => void;
}

const START: Position = { segment: 0, offset: 0 };

/** Where the last `lines` lines begin. An unfinished line counts as one. */
export async function findTail(log: StoredLog, lines: number): Promise<Position> {
  let wanted = lines;
  let isAtEnd = true;
  for await (const { segment, offset, bytes } of log.backwards()) {
    if (lines === 0) return { segment, offset: offset + bytes.length };
    for (let index = bytes.length - (isAtEnd ? 2 : 1); index >= 0; index--) {
      if (bytes[index] === NEWLINE && --wanted === 0) return { segment, offset: offset + index + 1 };
    }
    isAtEnd &&= bytes.length === 0;
  }
  return START;
}

/** Begins at the tail, or else at `from`. It ends without an error when aborted. */
export async function* readLog(
  log: StoredLog,
  { follow, tailLines }: LogSelection,
  signal: AbortSignal,
  from = START,
): AsyncGenerator<LogChunk> {
  const readOn = log.cursor(tailLines === undefined ? from : await findTail(log, tailLines));
  let isWhole = !follow;
  let hasChanged = true;
  let wake = (): void => {};
  const onChange = (): void => {
    hasChanged = true;
    wake();
  };
  const onNews = (hasEnded: boolean): void => {
    isWhole ||= hasEnded;
    onChange();
  };
  const stopWatching = follow ? log.watch(onNews) : undefined;
  signal.addEventListener("abort", onChange);
  try {
    // The last pass is one that began after the log was whole.
    for (let isLast = false; !isLast && !signal.aborted; ) {
      if (!hasChanged) await new Promise<void>((resolve) => (wake = resolve));
      hasChanged = false;
      isLast = isWhole;
      for await (const chunk of readOn()) {
        if (signal.aborted) return;
        yield chunk;
      }
    }
  } finally {
    signal.removeEventListener("abort", onChange);
    stopWatching?.();
  }
}
