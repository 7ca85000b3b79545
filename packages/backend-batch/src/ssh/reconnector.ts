import { backoffMs } from "@podferry/system/backoff";
import type { Connect, Connection } from "./connection.ts";

const BACKOFF = { initialMs: 500, maxMs: 60_000 };

/** Holds the one connection. After a failure, callers get that failure at once until the back-off has passed. */
export class Reconnector {
  #current: Promise<Connection> | undefined;
  #retryAtMs = Number.POSITIVE_INFINITY;
  #failures = 0;

  constructor(private readonly connect: Connect) {}

  get(): Promise<Connection> {
    if (this.#current !== undefined && Date.now() < this.#retryAtMs) return this.#current;
    this.#retryAtMs = Number.POSITIVE_INFINITY;
    this.#current = this.connect();
    this.#current.then(
      () => {
        this.#failures = 0;
      },
      () => {
        this.#retryAtMs = Date.now() + backoffMs(++this.#failures, BACKOFF);
      },
    );
    return this.#current;
  }

  /** Takes what `get` returned, so that many callers who saw one cut cause one new connection. */
  async drop(dead: Promise<Connection> | undefined = this.#current): Promise<void> {
    if (this.#current !== dead) return;
    this.#current = undefined;
    await (await dead?.catch(() => undefined))?.close();
  }
}
