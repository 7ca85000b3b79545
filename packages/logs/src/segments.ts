import { readdirSync, watch } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "@podferry/system/files";

const SEGMENT_NAME = /^log\.(\d+)$/;
const UNWATCHED_POLL_MS = 100;

/** A log is a run of files, each named for the offset of its first byte in all that the container has written. */
export function segmentPath(dir: string, start: number): string {
  return join(dir, `log.${start}`);
}

/** Their offsets, oldest first. */
export function listSegments(dir: string): number[] {
  const names = ifPresent(() => readdirSync(dir)) ?? [];
  return names.flatMap((name) => SEGMENT_NAME.exec(name)?.slice(1).map(Number) ?? []).sort((a, b) => a - b);
}

/** Calls `onChange` whenever the log may have grown. The result stops it. */
export function watchSegments(dir: string, onChange: () => void): () => void {
  try {
    const watcher = watch(dir, { persistent: false }, (_, name) => {
      if (name === null || SEGMENT_NAME.test(name)) onChange();
    });
    watcher.on("error", onChange);
    return () => watcher.close();
  } catch {
    // The system has run out of watches.
    const poll = setInterval(onChange, UNWATCHED_POLL_MS).unref();
    return () => clearInterval(poll);
  }
}
