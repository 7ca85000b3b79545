export interface Backoff {
  readonly initialMs: number;
  readonly maxMs: number;
}

/** How long to wait after this many failures in a row. It reads no clock and no random number, so rules may use it. */
export function backoffMs(failures: number, { initialMs, maxMs }: Backoff): number {
  return failures === 0 ? 0 : Math.min(initialMs * 2 ** (failures - 1), maxMs);
}

/**
 * For calls to a server. Up to half is taken off at random, so that its callers do not all come back at once. An
 * error's `retryAfterMs` is what the server asked for, and is added.
 */
export function jitteredBackoffMs(failures: number, error?: unknown): number {
  const askedMs = (error as { readonly retryAfterMs?: number } | undefined)?.retryAfterMs ?? 0;
  return backoffMs(failures, { initialMs: 100, maxMs: 10_000 }) * (0.5 + Math.random() / 2) + askedMs;
}
