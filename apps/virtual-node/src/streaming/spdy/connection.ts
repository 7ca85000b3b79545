import type { Duplex } from "node:stream";
import { Channel } from "../channel.ts";
import { MAX_STREAMS, PING_INTERVAL_MS } from "../limits.ts";
import { CONTROL, controlFrame, dataFrame, type Frame, FrameParser, SpdyError } from "./frames.ts";
import { HeaderDecoder, HeaderEncoder, type Headers } from "./headers.ts";
import { uint32 } from "./length-prefixed.ts";

const RESET_REFUSED = 3;
const RESET_CANCEL = 5;
const MAX_UNSENT_CONTROL_FRAMES = 4 * MAX_STREAMS;

/** Takes a stream that the client has opened, or refuses it by returning false. It may write only later. */
type StreamAcceptor = (headers: Headers, channel: Channel) => boolean;

/** The server's side of SPDY/3.1 as Kubernetes speaks it: only the client opens streams. */
export class SpdyConnection {
  readonly #streams = new Map<number, Channel>();
  readonly #decoder = new HeaderDecoder();
  readonly #encoder = new HeaderEncoder();
  #lastStreamId = 0;
  #unsentControlFrames = 0;

  constructor(
    private readonly socket: Duplex,
    private readonly accept: StreamAcceptor,
  ) {}

  /** Settles when the connection has ended and every channel is closed. Rejects if the peer broke the protocol. */
  async serve(): Promise<void> {
    const parser = new FrameParser();
    const pings = setInterval(() => this.socket.write(controlFrame(CONTROL.ping, uint32(2))), PING_INTERVAL_MS);
    const closeChannels = (): void => {
      for (const channel of this.#streams.values()) channel.destroy();
    };
    this.socket.on("error", () => {}).on("close", closeChannels);
    try {
      for await (const chunk of this.socket) {
        for (const frame of parser.push(chunk)) await this.#receive(frame);
      }
    } catch (error) {
      if (error instanceof SpdyError) throw error;
    } finally {
      clearInterval(pings);
      this.socket.destroy();
      this.#decoder.close();
      closeChannels();
    }
  }

  async #receive(frame: Frame): Promise<void> {
    switch (frame.type) {
      case "open":
        this.#open(frame.streamId, await this.#decoder.decode(frame.block));
        break;
      case "headers":
        await this.#decoder.decode(frame.block);
        break;
      case "data":
        await this.#streams.get(frame.streamId)?.deliver(frame.data);
        break;
      case "reset": {
        const channel = this.#streams.get(frame.streamId);
        this.#streams.delete(frame.streamId);
        channel?.destroy();
        return;
      }
      case "ping":
        // Even ids are answers to our own.
        if (frame.id % 2 === 1) this.#reply(CONTROL.ping, uint32(frame.id));
        return;
    }
    if (frame.fin) this.#streams.get(frame.streamId)?.endInput();
  }

  #open(id: number, headers: Headers): void {
    if (id % 2 === 0 || id <= this.#lastStreamId) throw new SpdyError(`stream id ${id} is even or out of order`);
    this.#lastStreamId = id;
    const channel: Channel = new Channel({
      send: (data, done) => this.socket.write(dataFrame(id, data), () => done()),
      sendEnd: (done) => this.socket.write(dataFrame(id, Buffer.alloc(0), true), () => done()),
      closed: () => {
        if (this.#streams.delete(id) && !channel.writableFinished) this.#reset(id, RESET_CANCEL);
      },
    });
    if (this.#streams.size >= MAX_STREAMS || !this.accept(headers, channel)) {
      this.#reset(id, RESET_REFUSED);
      return;
    }
    this.#streams.set(id, channel);
    this.#reply(CONTROL.synReply, uint32(id), this.#encoder.encode(new Map()));
  }

  #reset(id: number, status: number): void {
    this.#reply(CONTROL.reset, uint32(id), uint32(status));
  }

  #reply(type: number, ...parts: readonly Buffer[]): void {
    // Only a peer that asks for replies and never reads them gets this far.
    if (++this.#unsentControlFrames > MAX_UNSENT_CONTROL_FRAMES) this.socket.destroy();
    if (this.socket.writable) this.socket.write(controlFrame(type, ...parts), () => this.#unsentControlFrames--);
  }
}
