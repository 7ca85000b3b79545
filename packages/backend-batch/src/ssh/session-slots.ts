type Kind = "run" | "stream";

// A refusal can also come from a session that the server had not yet freed, or from another user of a ControlMaster.
const RELEARN_MS = 5 * 60_000;

/** Keeps to the server's limit on sessions, first come, first served. */
export class SessionSlots {
  readonly #used = { run: 0, stream: 0 };
  readonly #waiting = new Set<{ readonly kind: Kind; readonly grant: () => void }>();
  #learned: { readonly limit: number; readonly atMs: number } | undefined;

  constructor(private readonly configured: number) {}

  get limit(): number {
    return this.#learned && Date.now() - this.#learned.atMs < RELEARN_MS ? this.#learned.limit : this.configured;
  }

  /** Resolves to the function that frees the slot. */
  take(kind: Kind, signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const giveUp = (): void => {
        this.#waiting.delete(waiter);
        reject(signal.reason);
      };
      const grant = (): void => {
        signal.removeEventListener("abort", giveUp);
        resolve(() => {
          this.#used[kind]--;
          this.#serve();
        });
      };
      const waiter = { kind, grant };
      signal.addEventListener("abort", giveUp, { once: true });
      this.#waiting.add(waiter);
      this.#serve();
    });
  }

  /** The server refused a session while it had granted this many. */
  learn(granted: number): void {
    this.#learned = { limit: Math.min(this.limit, Math.max(granted, 1)), atMs: Date.now() };
  }

  #serve(): void {
    const { limit } = this;
    for (const waiter of this.#waiting) {
      if (this.#used.run + this.#used.stream >= limit) return;
      if (waiter.kind === "stream" && this.#used.stream >= limit - 1) continue;
      this.#waiting.delete(waiter);
      this.#used[waiter.kind]++;
      waiter.grant();
    }
  }
}
