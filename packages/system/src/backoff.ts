export interface Backoff {
  readonly initialMs: number;
  readonly maxMs: number;
}

/** How long to wait after this many failures in a row. It reads no clock and no random number, so rules may use it. */
export function backoffMs(failures: number, { initialMs, maxMs }: Backoff): number {
  return failures === 0 ? 0 : Math.min(initialMs * 2 ** (failures - 1), maxMs);
}
