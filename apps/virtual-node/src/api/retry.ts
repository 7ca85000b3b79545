import { pause } from "@podferry/system/waiting";
import { ApiError } from "./api-error.ts";

const FIRST_DELAY_MS = 100;
const MAX_DELAY_MS = 10_000;

/** Jittered, so that the callers of a server which has come back do not all arrive at once. */
export function backOffMs(failures: number, error?: unknown): number {
  const delayMs = Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), MAX_DELAY_MS) * (0.5 + Math.random() / 2);
  return delayMs + (error instanceof ApiError ? error.retryAfterMs : 0);
}

/** Runs `step` until aborted. It returns how long to wait; after a failure the wait is a back-off. */
export async function repeat(
  step: () => Promise<number>,
  onError: (error: unknown) => void,
  signal: AbortSignal,
): Promise<void> {
  for (let failures = 0; !signal.aborted; ) {
    try {
      await pause(await step(), signal);
      failures = 0;
    } catch (error) {
      if (!signal.aborted) onError(error);
      await pause(backOffMs(++failures, error), signal);
    }
  }
}
