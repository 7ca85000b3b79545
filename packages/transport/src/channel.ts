import { Duplex } from "node:stream";
import { FrameError } from "./frames.ts";

/** So that one channel's long write does not hold up the others. */
const MAX_DATA_BYTES = 64 * 1024;

/** How a protocol carries one channel. */
export interface ChannelWire {
  /** Bytes that may be on their way to a reader. Without a limit, a slow one would stall or bloat the connection. */
  readonly windowBytes: number;
  /** How far the window of a busy stream may grow, each time that `mayGrow` allows it. */
  readonly maxWindowBytes?: number;
  mayGrow?(bytes: number): boolean;
  /** The peer's frame has to begin inside the window, but may end beyond it. */
  readonly allowsOvershoot?: boolean;
  data(bytes: Buffer): void;
  end(): void;
  credit(bytes: number): void;
  closed?(error: Error | undefined, isComplete: boolean): void;
}

/**
 * One of the two-way streams that share a connection. Each direction ends separately. The `receive` methods throw a
 * `FrameError` at a peer that breaks the rules, and the caller then cuts the connection.
 */
export class Channel extends Duplex {
  #credit: number;
  #window: number;
  #owed = 0;
  #blocked: (() => void) | undefined;
  #sentEnd = false;
  #gotEnd = false;
  #peerLeft = false;

  constructor(private readonly wire: ChannelWire) {
    super({ allowHalfOpen: true });
    this.#credit = wire.windowBytes;
    this.#window = wire.windowBytes;
    // A channel can fail before its user has it, and `errored` keeps the cause.
    this.on("error", () => {});
  }

  receiveData(bytes: Buffer): void {
    if (this.#gotEnd) throw new FrameError("data came after the end of its stream");
    const counted = this.wire.allowsOvershoot ? 1 : bytes.length;
    if (this.#owed + counted > this.#window) throw new FrameError("the peer overran a stream's window");
    this.#owed += bytes.length;
    // A small slice is copied, since it would keep alive all that was read with it, far beyond the window.
    if (this.push(2 * bytes.length > bytes.buffer.byteLength ? bytes : new Uint8Array(bytes))) this._read();
  }

  receiveEnd(): void {
    this.#gotEnd = true;
    this.push(null);
  }

  receiveCredit(bytes: number): void {
    if (!Number.isInteger(bytes) || bytes < 0) throw new FrameError("a credit is not a count of bytes");
    this.#credit = Math.min(this.wire.maxWindowBytes ?? this.wire.windowBytes, this.#credit + bytes);
    this.#unblock();
  }

  /** What the peer sent whole stays readable, and later writes are dropped. */
  receiveClose(error?: Error): void {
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
    if (this.#owed < this.#window / 4 || this.#peerLeft) return;
    const owed = this.#owed;
    const mayDouble = 2 * this.#window <= (this.wire.maxWindowBytes ?? 0) && this.wire.mayGrow?.(this.#window);
    const growth = mayDouble ? this.#window : 0;
    this.#owed = 0;
    this.#window += growth;
    this.wire.credit(owed + growth);
  }

  override _write(bytes: Buffer, encoding: BufferEncoding, done: () => void): void {
    let rest = bytes;
    while (rest.length > 0 && this.#credit > 0 && !this.#peerLeft) {
      const part = rest.subarray(0, Math.min(this.#credit, MAX_DATA_BYTES));
      this.#credit -= part.length;
      rest = rest.subarray(part.length);
      this.wire.data(part);
    }
    if (rest.length === 0 || this.#peerLeft) done();
    else this.#blocked = () => this._write(rest, encoding, done);
  }

  override _final(done: () => void): void {
    this.#sentEnd = true;
    if (!this.#peerLeft) this.wire.end();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.wire.closed?.(error ?? undefined, this.#peerLeft || (this.#sentEnd && this.#gotEnd));
    done(error);
  }
}
