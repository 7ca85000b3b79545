import { setTimeout as sleep } from "node:timers/promises";

/** Long enough for a loaded machine. Only a test that is about to fail waits so long. */
const TIMEOUT_MS = Number(process.env.TEST_PATIENCE_MS ?? 120_000);

/** Repeats `check` until it does not throw, and returns its result. At the time limit, its last error is thrown. */
export async function eventually<T>(check: () => T | Promise<T>, timeoutMs = TIMEOUT_MS): Promise<T> {
  const startMs = performance.now();
  for (let delayMs = 5; ; delayMs = Math.min(delayMs * 1.3, 300)) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() - startMs > timeoutMs) throw error;
    }
    await sleep(delayMs);
  }
}

/** Asks until the answer is truthy, and returns it. A throw counts as "not yet". */
export function waitUntil<T>(
  what: string,
  ask: () => T | Promise<T>,
  timeoutMs?: number,
): Promise<Exclude<NonNullable<T>, false>> {
  return eventually(async () => {
    const answer = await ask();
    if (!answer) throw new Error(`the last answer was ${answer}`);
    return answer as Exclude<NonNullable<T>, false>;
  }, timeoutMs).catch((cause: Error) => {
    throw new Error(`timed out waiting for ${what}: ${cause.message}`, { cause });
  });
}
