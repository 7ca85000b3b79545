import { Duplex } from "node:stream";
import type { WebSocket } from "ws";
import { HEARTBEAT_MS, type SessionControl, sessionControlSchema } from "./extension.ts";

/** A binary message is one of these, a channel number, and then the data or a 32-bit count of bytes consumed. */
const FRAME = { data: 0, end: 1, credit: 2 } as const;
const CHANNELS = 3;
const MAX_DATA_BYTES = 64 * 1024;
const WINDOW_BYTES = 1024 * 1024;
const PROTOCOL_ERROR = 1002;

/** The first message carries a command line, which can be long. */
export const MAX_TUNNEL_MESSAGE_BYTES = 2 * 1024 * 1024;

/** A byte stream each way. Its sender waits for credit, so an unread channel never holds up the others. */
class Channel extends Duplex {
  #credit = WINDOW_BYTES;
  #unacknowledged = 0;
  #blockedWrite: (() => void) | undefined;
  #peerEnded = false;
  #cut = false;

  constructor(private readonly sendFrame: (type: number, payload?: Uint8Array) => void) {
    super();
  }

  override _write(chunk: Buffer, encoding: BufferEncoding, done: () => void): void {
    let rest = chunk;
    while (rest.length > 0 && this.#credit > 0) {
      const size = Math.min(rest.length, this.#credit, MAX_DATA_BYTES);
      this.sendFrame(FRAME.data, rest.subarray(0, size));
      this.#credit -= size;
      rest = rest.subarray(size);
    }
    if (rest.length === 0 || this.#cut) done();
    else this.#blockedWrite = () => this._write(rest, encoding, done);
  }

  override _final(done: () => void): void {
    this.sendFrame(FRAME.end);
    done();
  }

  override _read(): void {
    if (this.#unacknowledged < WINDOW_BYTES / 4) return;
    const count = Buffer.alloc(4);
    count.writeUInt32BE(this.#unacknowledged);
    this.#unacknowledged = 0;
    this.sendFrame(FRAME.credit, count);
  }

  /** False if the peer broke the protocol. */
  receive(type: number | undefined, payload: Buffer): boolean {
    if (type === FRAME.credit && payload.length === 4) {
      this.#credit = Math.min(WINDOW_BYTES, this.#credit + payload.readUInt32BE());
      this.#unblock();
      return true;
    }
    if (this.#peerEnded) return false;
    if (type === FRAME.end) {
      this.#peerEnded = true;
      this.push(null);
      return true;
    }
    this.#unacknowledged += payload.length;
    if (type !== FRAME.data || this.#unacknowledged > WINDOW_BYTES) return false;
    this.push(payload);
    return true;
  }

  /** The connection is gone. What has arrived can still be read, and later writes are dropped. */
  cut(): void {
    this.#cut = true;
    this.#unblock();
    this.receive(FRAME.end, Buffer.alloc(0));
  }

  get peerEnded(): boolean {
    return this.#peerEnded;
  }

  #unblock(): void {
    const resume = this.#blockedWrite;
    this.#blockedWrite = undefined;
    resume?.();
  }
}

/** Three byte channels and JSON control messages over one WebSocket. Both ends are alike. */
export class Tunnel {
  readonly channels: readonly [Duplex, Duplex, Duplex];
  /** Tells whether the peer had ended channel 0 by then. */
  readonly closed: Promise<{ readonly firstChannelEnded: boolean }>;
  onControl: (message: SessionControl) => void = () => {};
  readonly #channels: readonly [Channel, Channel, Channel];

  constructor(private readonly socket: WebSocket) {
    const channel = (index: number): Channel =>
      new Channel((type, payload = Buffer.alloc(0)) => socket.send(Buffer.concat([Buffer.of(type, index), payload])));
    this.channels = this.#channels = [channel(0), channel(1), channel(2)];

    let missedHeartbeats = 0;
    const heartbeat = setInterval(() => (++missedHeartbeats > 3 ? socket.terminate() : socket.ping()), HEARTBEAT_MS);
    socket.on("pong", () => {
      missedHeartbeats = 0;
    });
    socket.on("message", (message: Buffer, binary) => {
      missedHeartbeats = 0;
      const understood = binary ? this.#receiveFrame(message) : this.#receiveControl(message);
      if (!understood) socket.close(PROTOCOL_ERROR, "malformed message");
    });
    socket.on("error", () => socket.terminate());
    this.closed = new Promise((resolve) => {
      socket.once("close", () => {
        clearInterval(heartbeat);
        resolve({ firstChannelEnded: this.#channels[0].peerEnded });
        // Whoever awaits `closed` gets to fail a stream before it ends as if it were whole.
        setImmediate(() => {
          for (const each of this.#channels) each.cut();
        });
      });
    });
  }

  send(message: SessionControl): void {
    this.socket.send(JSON.stringify(message));
  }

  /** Hangs up after what has been sent. */
  close(): void {
    this.socket.close();
  }

  #receiveFrame(frame: Buffer): boolean {
    return this.#channels[frame[1] ?? CHANNELS]?.receive(frame[0], frame.subarray(2)) ?? false;
  }

  #receiveControl(text: Buffer): boolean {
    let message: SessionControl;
    try {
      message = sessionControlSchema.parse(JSON.parse(text.toString()));
    } catch {
      return false;
    }
    this.onControl(message);
    return true;
  }
}
