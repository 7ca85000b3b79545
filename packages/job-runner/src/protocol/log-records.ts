import type { LogChunk } from "@podferry/core";
import { encodeFrame, type Frame, FrameError } from "@podferry/transport/frames";

export function encodeLogChunk({ atMs, data }: LogChunk): Buffer {
  const time = Buffer.allocUnsafe(8);
  time.writeDoubleBE(atMs);
  return encodeFrame(0, 0, Buffer.concat([time, data]));
}

export function decodeLogChunk({ payload }: Frame): LogChunk {
  if (payload.length < 8) throw new FrameError("a log record lacks its time");
  return { atMs: payload.readDoubleBE(0), data: payload.subarray(8) };
}
