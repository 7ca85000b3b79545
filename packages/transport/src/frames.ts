/** On the wire and in log files: one byte of kind, four of id, four of length, then the payload. */
export interface Frame {
  readonly kind: number;
  readonly id: number;
  readonly payload: Buffer;
}

const HEADER_BYTES = 9;
const MAX_PAYLOAD_BYTES = 128 * 2 ** 20;

export class FrameError extends Error {
  override readonly name = "FrameError";
}

export function encodeFrame(kind: number, id: number, payload: Uint8Array = Buffer.alloc(0)): Buffer {
  const frame = Buffer.allocUnsafe(HEADER_BYTES + payload.length);
  frame.writeUInt8(kind, 0);
  frame.writeUInt32BE(id, 1);
  frame.writeUInt32BE(payload.length, 5);
  frame.set(payload, HEADER_BYTES);
  return frame;
}

export function encodeJsonFrame(kind: number, id: number, value: unknown): Buffer {
  return encodeFrame(kind, id, Buffer.from(JSON.stringify(value ?? null)));
}

export class FrameDecoder {
  #parts: Buffer[] = [];
  #held = 0;
  #needed = HEADER_BYTES;

  /** Returns the frames that these bytes complete. */
  push(bytes: Buffer): Frame[] {
    this.#parts.push(bytes);
    this.#held += bytes.length;
    if (this.#held < this.#needed) return [];
    let rest = this.#parts.length === 1 ? bytes : Buffer.concat(this.#parts);
    const frames: Frame[] = [];
    for (this.#needed = HEADER_BYTES; rest.length >= HEADER_BYTES; this.#needed = HEADER_BYTES) {
      const length = rest.readUInt32BE(5);
      if (length > MAX_PAYLOAD_BYTES) throw new FrameError(`a frame of ${length} bytes is over the limit`);
      this.#needed = HEADER_BYTES + length;
      if (rest.length < this.#needed) break;
      const payload = rest.subarray(HEADER_BYTES, this.#needed);
      frames.push({ kind: rest.readUInt8(0), id: rest.readUInt32BE(1), payload });
      rest = rest.subarray(this.#needed);
    }
    this.#parts = rest.length > 0 ? [rest] : [];
    this.#held = rest.length;
    return frames;
  }
}

export async function* readFrames(source: AsyncIterable<Buffer>): AsyncGenerator<Frame> {
  const decoder = new FrameDecoder();
  for await (const bytes of source) yield* decoder.push(bytes);
}
