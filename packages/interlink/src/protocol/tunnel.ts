import type { Duplex } from "node:stream";
import { ProviderError } from "@podferry/core";
import { Channel } from "@podferry/transport/channel";
import { FrameError } from "@podferry/transport/frames";
import type { Control, SessionWire } from "@podferry/transport/session-wire";
import type { WebSocket } from "ws";
import { HEARTBEAT_MS, type SessionControl, sessionControlSchema } from "./extension.ts";
import { FIRST_FAULT } from "./go-json.ts";

/** A binary message is one of these, a channel number, and then the data or a 32-bit count of bytes consumed. */
const FRAME = { data: 0, end: 1, credit: 2 } as const;
const WINDOW_BYTES = 1024 * 1024;
const PROTOCOL_ERROR = 1002;

/** The first message carries a command line, which can be long. */
export const MAX_TUNNEL_MESSAGE_BYTES = 2 * 1024 * 1024;

/** One session on a WebSocket, as docs/plugin-server.md describes it: three channels, and JSON control messages. */
export class Tunnel implements SessionWire {
  readonly incoming = [this.#channel(0), this.#channel(1), this.#channel(2)] as const;
  readonly outgoing = this.incoming;
  readonly closed: Promise<void>;
  /** The request, or its answer. */
  onFirstMessage: (message: SessionControl) => void = () => {};
  onControl: (message: Control) => void = () => {};

  constructor(private readonly socket: WebSocket) {
    let missedHeartbeats = 0;
    const heartbeat = setInterval(() => (++missedHeartbeats > 3 ? socket.terminate() : socket.ping()), HEARTBEAT_MS);
    socket.on("pong", () => {
      missedHeartbeats = 0;
    });
    socket.on("message", (message: Buffer, binary) => {
      missedHeartbeats = 0;
      try {
        if (binary) this.#receiveFrame(message);
        else this.#receiveControl(sessionControlSchema.parse(JSON.parse(message.toString()), FIRST_FAULT));
      } catch {
        socket.close(PROTOCOL_ERROR, "malformed message");
      }
    });
    socket.on("error", () => socket.terminate());
    this.closed = new Promise((resolve) => {
      socket.once("close", () => {
        clearInterval(heartbeat);
        resolve();
        // Whoever awaits `closed` gets to fail a stream before it ends as if it were whole.
        setImmediate(() => {
          for (const channel of this.incoming) {
            channel.receiveEnd();
            channel.receiveClose();
          }
        });
      });
    });
  }

  /** Either end of a connection to a pod's port, which uses channel 0 both ways. */
  connection(): Duplex {
    const [channel] = this.incoming;
    void this.closed.then(() => channel.receiveClose(new ProviderError("unavailable", "the connection was cut")));
    return channel.once("close", () => this.close());
  }

  send(message: SessionControl): void {
    this.socket.send(JSON.stringify(message));
  }

  close(): void {
    this.socket.close();
  }

  #channel(index: number): Channel {
    const send = (type: number, ...payload: Buffer[]): void =>
      this.socket.send(Buffer.concat([Buffer.of(type, index), ...payload]));
    return new Channel({
      windowBytes: WINDOW_BYTES,
      data: (bytes) => send(FRAME.data, bytes),
      end: () => send(FRAME.end),
      credit(bytes) {
        const count = Buffer.alloc(4);
        count.writeUInt32BE(bytes);
        send(FRAME.credit, count);
      },
    });
  }

  #receiveFrame(frame: Buffer): void {
    const [type, channel, payload] = [frame[0], this.incoming[frame.readUInt8(1)], frame.subarray(2)];
    if (channel && type === FRAME.data) channel.receiveData(payload);
    else if (channel && type === FRAME.end) channel.receiveEnd();
    else if (channel && type === FRAME.credit && payload.length === 4) channel.receiveCredit(payload.readUInt32BE());
    else throw new FrameError("no such frame or channel");
  }

  #receiveControl(message: SessionControl): void {
    this.onFirstMessage(message);
    this.onFirstMessage = () => {};
    if (message.type === "resize" || message.type === "exited" || message.type === "failed") this.onControl(message);
  }
}
