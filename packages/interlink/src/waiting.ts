import { pause } from "@podferry/system/waiting";

/** Up to 10 s, with jitter so that many nodes do not return to a site together. */
export function reconnectDelayMs(failures: number): number {
  return Math.min(100 * 2 ** failures, 10_000) * (0.5 + Math.random() / 2);
}

/** Waits for `work`, but no longer than `ms`. The work goes on either way. */
export async function atMost(ms: number, work: Promise<unknown>): Promise<void> {
  const done = new AbortController();
  await Promise.race([work, pause(ms, done.signal)]).finally(() => done.abort());
}
