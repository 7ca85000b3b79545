import { setTimeout as sleep } from "node:timers/promises";

export const DEFAULT_TIMEOUT_MS = 120_000;

/** Asks until the answer is truthy, and returns it. A throw counts as "not yet", and the last one explains a time-out. */
export async function eventually<T>(
  what: string,
  ask: () => T | Promise<T>,
  timeoutMs = DEFAULT_TIMEOUT_MS,
): Promise<Exclude<NonNullable<T>, false>> {
  const deadline = Date.now() + timeoutMs;
  for (let delayMs = 25; ; delayMs = Math.min(delayMs * 1.5, 400)) {
    let failure = "";
    try {
      const answer = await ask();
      if (answer) return answer as Exclude<NonNullable<T>, false>;
    } catch (error) {
      failure = `: ${error instanceof Error ? error.message : error}`;
    }
    if (Date.now() > deadline) throw new Error(`timed out waiting for ${what}${failure}`);
    await sleep(delayMs);
  }
}
