import { Duplex } from "node:stream";

/** Bytes that may be on their way to a reader. Without a limit, one slow reader would stall or bloat the whole link. */
const WINDOW_BYTES = 512 * 1024;

export interface ChannelWire {
  data(bytes: Buffer): void;
  end(): void;
  credit(bytes: number): void;
  closed(error: Error | undefined, isComplete: boolean): void;
}

/** One of the two-way streams that share a link. Each direction ends separately. */
export class Channel extends Duplex {
  #credit = WINDOW_BYTES;
  #owed = 0;
  #blocked: (() => void) | undefined;
  #sentEnd = false;
  #gotEnd = false;
  #peerLeft = false;

  constructor(private readonly wire: ChannelWire) {
    super({ allowHalfOpen: true });
    // A channel can fail before its user has it, and `errored` keeps the cause.
    this.on("error", () => {});
  }

  receiveData(bytes: Buffer): void {
    this.#owed += bytes.length;
    if (this.push(bytes)) this._read();
  }

  receiveEnd(): void {
    this.#gotEnd = true;
    this.push(null);
  }

  receiveCredit(bytes: number): void {
    this.#credit += bytes;
    if (this.#credit > 0) this.#unblock();
  }

  /** What the peer sent whole stays readable. */
  receiveClose(error: Error): void {
    this.#peerLeft = true;
    if (!this.#gotEnd || this.readableEnded) {
      this.destroy(this.#gotEnd ? undefined : error);
      return;
    }
    this.once("end", () => this.destroy());
    this.#unblock();
  }

  #unblock(): void {
    const resume = this.#blocked;
    this.#blocked = undefined;
    resume?.();
  }

  override _read(): void {
    if (this.#owed < WINDOW_BYTES / 4 || this.#peerLeft) return;
    const owed = this.#owed;
    this.#owed = 0;
    this.wire.credit(owed);
  }

  override _write(bytes: Buffer, _encoding: BufferEncoding, done: () => void): void {
    if (!this.#peerLeft) {
      this.#credit -= bytes.length;
      this.wire.data(bytes);
    }
    if (this.#credit > 0 || this.#peerLeft) done();
    else this.#blocked = done;
  }

  override _final(done: () => void): void {
    this.#sentEnd = true;
    if (!this.#peerLeft) this.wire.end();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.wire.closed(error ?? undefined, this.#peerLeft || (this.#sentEnd && this.#gotEnd));
    done(error);
  }
}
