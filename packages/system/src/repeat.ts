import { jitteredBackoffMs } from "./backoff.ts";
import { pause } from "./waiting.ts";

/**
 * Runs `step` until aborted. It returns how long to wait before the next, or nothing if there is no next. After a
 * failure the wait is a back-off; `onError` throws to give up.
 */
export async function repeat(
  step: () => Promise<number | undefined>,
  onError: (error: unknown) => void,
  signal: AbortSignal,
): Promise<void> {
  for (let failures = 0; !signal.aborted; ) {
    try {
      const delayMs = await step();
      if (delayMs === undefined) return;
      failures = 0;
      await pause(delayMs, signal);
    } catch (error) {
      if (!signal.aborted) onError(error);
      await pause(jitteredBackoffMs(++failures, error), signal);
    }
  }
}
