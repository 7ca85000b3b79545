import { HttpError } from "@podferry/provider-kit/http-error";

/** The logs, watches and sessions in progress: bounded in number, and cut when the server stops. */
export class OpenStreams {
  readonly #cuts = new Set<() => void>();
  #stopped = false;

  constructor(private readonly max: number) {}

  get size(): number {
    return this.#cuts.size;
  }

  /** Holds a place until `stream` closes. */
  admit(stream: { once(event: "close", listener: () => void): unknown; destroy(): void; destroyed: boolean }): void {
    if (this.#stopped || stream.destroyed) throw new HttpError(503, "the connection is closing");
    if (this.size >= this.max) {
      const message = `${this.max} streams are open already, the limit in server.limits.maxStreams`;
      throw new HttpError(429, message, { "retry-after": "1" });
    }
    const cut = (): void => stream.destroy();
    this.#cuts.add(cut);
    stream.once("close", () => this.#cuts.delete(cut));
  }

  /** A cut stream lacks its last chunk, so no caller takes half a log for the whole. */
  stop(): void {
    this.#stopped = true;
    for (const cut of this.#cuts) cut();
  }
}
