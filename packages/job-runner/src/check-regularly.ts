import { type FSWatcher, watch } from "node:fs";
import { WorkQueue } from "@podferry/provider-kit";

/**
 * Runs `check` at once, at each interval, and when `dir` changes, never two at a time. The interval is what counts on a
 * shared file system, which tells of no change made by another machine. The result stops it.
 */
export function checkRegularly(
  check: () => Promise<void>,
  options: { readonly intervalMs: number; readonly dir?: string; readonly onlyFile?: string },
): () => void {
  const queue = new WorkQueue<void>({ concurrency: 1, work: check, onError: () => {} });
  const wake = (): void => queue.add();
  let watcher: FSWatcher | undefined;
  try {
    const onChange = (_: unknown, file: string | null): unknown => (options.onlyFile ?? file) === file && wake();
    if (options.dir !== undefined) watcher = watch(options.dir, onChange).on("error", () => {});
  } catch {
    // The account has no inotify instance left, which costs only latency.
  }
  const timer = setInterval(wake, options.intervalMs);
  wake();
  return () => {
    clearInterval(timer);
    watcher?.close();
    void queue.stop();
  };
}
