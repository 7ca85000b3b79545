import timers from "node:timers/promises";

/** A delay that `setTimeout` takes. A longer one would fire at once, and a negative one makes Node print a warning. */
export function timerDelay(ms: number): number {
  return Math.min(Math.max(ms, 0), 2 ** 31 - 1);
}

/** Ends early, without an error, when aborted. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return timers.setTimeout(timerDelay(ms), undefined, { signal }).catch(() => {});
}

/** Stops waiting for `work` when aborted. The work itself goes on. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/**
 * Runs `work` with a signal that also aborts after `ms`, and when the work has ended. On Node 20 `AbortSignal.any`
 * leaks with each use of a long-lived signal, and an `AbortSignal.timeout` within it can be collected before it fires.
 */
export async function withTimeLimit<T>(
  ms: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort(outer?.reason);
  const timer = setTimeout(() => controller.abort(new TimeLimitError()), timerDelay(ms));
  if (outer?.aborted) abort();
  outer?.addEventListener("abort", abort);
  try {
    return await untilAborted(work(controller.signal), controller.signal);
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener("abort", abort);
    controller.abort();
  }
}

export class TimeLimitError extends Error {
  override readonly name = "TimeLimitError";
  override readonly message = "context deadline exceeded";
}

/** Waits for `work`, but no longer than `ms`. The work goes on either way. */
export async function atMost(ms: number, work: Promise<unknown>): Promise<void> {
  const done = new AbortController();
  await Promise.race([work, pause(ms, done.signal)]).finally(() => done.abort());
}
