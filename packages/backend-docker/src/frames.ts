const HEADER_BYTES = 8;
const MAX_FRAME_BYTES = 16 * 2 ** 20;

export interface Frame {
  /** `daemon` carries an error of Docker's own. */
  readonly channel: "stdout" | "stderr" | "daemon";
  readonly data: Buffer;
}

const CHANNELS = ["stdout", "stdout", "stderr", "daemon"] as const;

/** Splits the output of a container without a TTY. dockerode's own splitter ignores back-pressure. */
export async function* readFrames(source: AsyncIterable<Buffer>): AsyncGenerator<Frame> {
  let pending: Buffer = Buffer.alloc(0);
  for await (const chunk of source) {
    pending = pending.length === 0 ? chunk : Buffer.concat([pending, chunk]);
    while (pending.length >= HEADER_BYTES) {
      const channel = CHANNELS[pending.readUInt8(0)];
      const end = HEADER_BYTES + pending.readUInt32BE(4);
      if (channel === undefined || end > MAX_FRAME_BYTES) throw new Error("Docker sent a malformed stream");
      if (pending.length < end) break;
      yield { channel, data: pending.subarray(HEADER_BYTES, end) };
      pending = pending.subarray(end);
    }
  }
  if (pending.length > 0) throw new Error("Docker's stream was cut short");
}
