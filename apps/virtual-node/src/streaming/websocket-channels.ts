import type { WebSocket } from "ws";
import { Channel } from "./channel.ts";

const CLOSE_SIGNAL = 255;
const DIGIT_ZERO = 48;

/**
 * Kubernetes' channels over a WebSocket: each message begins with its channel's number. The base64 protocols send
 * text, with that number as a digit. From v5, the client can end a channel.
 */
export class WebSocketChannels {
  readonly #channels = new Map<number, Channel>();
  readonly #base64: boolean;
  #fullChannels = 0;

  constructor(
    private readonly webSocket: WebSocket,
    private readonly protocol: string,
  ) {
    this.#base64 = protocol.includes("base64.");
    webSocket.on("message", (message: Buffer) => void this.#receive(message));
    webSocket.on("close", () => {
      for (const channel of this.#channels.values()) channel.destroy();
    });
  }

  /** Messages for a channel that has not been opened are dropped. */
  open(index: number): Channel {
    const channel = new Channel({ send: (data, done) => this.send(index, data, done) });
    this.#channels.set(index, channel);
    return channel;
  }

  send(index: number, data: Buffer, done?: () => void): void {
    const message = this.#base64
      ? String.fromCharCode(DIGIT_ZERO + index) + data.toString("base64")
      : Buffer.concat([Buffer.of(index), data]);
    this.webSocket.send(message, () => done?.());
  }

  close(): void {
    // A full channel would keep the client's answer from being read.
    for (const channel of this.#channels.values()) channel.destroy();
    this.webSocket.close(1000);
  }

  async #receive(message: Buffer): Promise<void> {
    const [first, second] = message;
    if (first === undefined) return;
    if (first === CLOSE_SIGNAL && this.protocol.startsWith("v5.")) {
      if (second !== undefined) this.#channels.get(second)?.endInput();
      return;
    }
    const data = this.#base64 ? Buffer.from(message.toString("latin1", 1), "base64") : message.subarray(1);
    const room = this.#channels.get(this.#base64 ? first - DIGIT_ZERO : first)?.deliver(data);
    if (!room) return;
    this.#fullChannels++;
    this.webSocket.pause();
    await room;
    if (--this.#fullChannels === 0) this.webSocket.resume();
  }
}
