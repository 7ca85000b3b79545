import { Duplex } from "node:stream";

const MAX_MESSAGE_BYTES = 65_536;

interface ChannelLink {
  /** Calls `done` once the connection has taken the bytes, or has failed. */
  send(data: Buffer, done: () => void): void;
  sendEnd?(done: () => void): void;
  closed?(): void;
}

/** One of the streams that share a connection. Neither protocol has flow control, so a full one holds up the rest. */
export class Channel extends Duplex {
  readonly #link: ChannelLink;
  #inputEnded = false;
  #room: Promise<void> | undefined;
  #announceRoom = (): void => {};

  constructor(link: ChannelLink) {
    super();
    this.#link = link;
    // A write after the peer has gone is no fault. Users learn of the end from `close`.
    this.on("error", () => {});
  }

  /** If the result is a promise, stop reading the connection until it resolves. */
  deliver(data: Buffer): Promise<void> | undefined {
    if (this.destroyed || this.#inputEnded || data.length === 0 || this.push(data)) return undefined;
    this.#room ??= new Promise((resolve) => {
      this.#announceRoom = resolve;
    });
    return this.#room;
  }

  endInput(): void {
    this.#inputEnded = true;
    this.push(null);
    // No `_read` follows the end of input.
    this._read();
  }

  override _read(): void {
    this.#room = undefined;
    this.#announceRoom();
  }

  override _write(data: Buffer, _encoding: string, done: () => void): void {
    const rest = data.subarray(MAX_MESSAGE_BYTES);
    this.#link.send(data.subarray(0, MAX_MESSAGE_BYTES), () =>
      rest.length > 0 ? this._write(rest, "", done) : done(),
    );
  }

  override _final(done: () => void): void {
    if (this.#link.sendEnd) this.#link.sendEnd(done);
    else done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this._read();
    this.#link.closed?.();
    done(error);
  }
}
