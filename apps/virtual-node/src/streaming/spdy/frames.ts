import { uint32 } from "./length-prefixed.ts";

const HEADER_BYTES = 8;
const VERSION = 3;
const FLAG_FIN = 1;
const ID_MASK = 0x7fff_ffff;
export const MAX_CONTROL_BYTES = 16_384;

export const CONTROL = { synStream: 1, synReply: 2, reset: 3, ping: 6, goAway: 7, headers: 8 } as const;

export class SpdyError extends Error {
  override readonly name = "SpdyError";
}

export type Frame =
  /** A part of a data frame. Those can hold 16 MB, so they are passed on as they arrive. */
  | { readonly type: "data"; readonly streamId: number; readonly fin: boolean; readonly data: Buffer }
  /** `block` is compressed. SYN_REPLY counts as `headers`. */
  | { readonly type: "open" | "headers"; readonly streamId: number; readonly fin: boolean; readonly block: Buffer }
  | { readonly type: "reset"; readonly streamId: number }
  | { readonly type: "ping"; readonly id: number };

/** Kubernetes uses no SETTINGS or flow control, and follows GOAWAY by closing. Unknown types must be skipped. */
function decodeControl(type: number, fin: boolean, payload: Buffer): Frame | undefined {
  const first = (minimumBytes: number): number => {
    if (payload.length < minimumBytes) throw new SpdyError(`control frame of type ${type} is too short`);
    return payload.readUInt32BE(0);
  };
  switch (type) {
    case CONTROL.synStream:
      return { type: "open", streamId: first(10) & ID_MASK, fin, block: payload.subarray(10) };
    case CONTROL.synReply:
    case CONTROL.headers:
      return { type: "headers", streamId: first(4) & ID_MASK, fin, block: payload.subarray(4) };
    case CONTROL.reset:
      return { type: "reset", streamId: first(8) & ID_MASK };
    case CONTROL.ping:
      return { type: "ping", id: first(4) };
    default:
      return undefined;
  }
}

export class FrameParser {
  #pending: Buffer = Buffer.alloc(0);
  #data: { readonly streamId: number; readonly fin: boolean; remaining: number } | undefined;

  /** Throws `SpdyError`. It keeps at most one control frame between calls. */
  *push(chunk: Buffer): Generator<Frame> {
    this.#pending = this.#pending.length === 0 ? chunk : Buffer.concat([this.#pending, chunk]);
    for (;;) {
      if (this.#data) {
        const { streamId, fin, remaining } = this.#data;
        const data = this.#take(remaining);
        const last = data.length === remaining;
        this.#data = last ? undefined : { streamId, fin, remaining: remaining - data.length };
        if (last || data.length > 0) yield { type: "data", streamId, fin: fin && last, data };
        if (!last) return;
      }
      if (this.#pending.length < HEADER_BYTES) return;
      const word = this.#pending.readUInt32BE(0);
      const fin = (this.#pending.readUInt8(4) & FLAG_FIN) !== 0;
      const length = this.#pending.readUIntBE(5, 3);
      if (word <= ID_MASK) {
        this.#take(HEADER_BYTES);
        this.#data = { streamId: word, fin, remaining: length };
        continue;
      }
      if (((word >>> 16) & 0x7fff) !== VERSION) throw new SpdyError("not SPDY/3");
      if (length > MAX_CONTROL_BYTES) throw new SpdyError(`control frame is larger than ${MAX_CONTROL_BYTES} bytes`);
      if (this.#pending.length < HEADER_BYTES + length) return;
      const frame = decodeControl(word & 0xffff, fin, this.#take(HEADER_BYTES + length).subarray(HEADER_BYTES));
      if (frame) yield frame;
    }
  }

  #take(count: number): Buffer {
    const taken = this.#pending.subarray(0, count);
    this.#pending = this.#pending.subarray(taken.length);
    return taken;
  }
}

function frame(word: number, flags: number, payload: Uint8Array): Buffer {
  return Buffer.concat([uint32(word), uint32(flags * 2 ** 24 + payload.length), payload]);
}

export function dataFrame(streamId: number, data: Uint8Array, fin = false): Buffer {
  return frame(streamId, fin ? FLAG_FIN : 0, data);
}

export function controlFrame(type: number, ...parts: readonly Buffer[]): Buffer {
  return frame((0x8000 + VERSION) * 2 ** 16 + type, 0, Buffer.concat(parts));
}
