import { createReadStream } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { InstanceRef, LogChunk } from "@podferry/core";
import { errorCode, unlessMissing } from "@podferry/system/files";
import { encodeFrame, type Frame, FrameDecoder, FrameError } from "@podferry/transport/frames";
import type { StoredLog } from "./read-log.ts";

const TIME_BYTES = 8;
/** Another machine writes the files, and a shared file system tells of no such change. */
const FOLLOW_POLL_MS = 100;

export type Instance = Pick<InstanceRef, "container" | "attempt">;

/** A record, in a file or on a link, is a frame of its time and then its output. */
export function encodeLogChunk({ atMs, data }: LogChunk): Buffer {
  const time = Buffer.allocUnsafe(TIME_BYTES);
  time.writeDoubleBE(atMs);
  return encodeFrame(0, 0, Buffer.concat([time, data]));
}

export function decodeLogChunk({ payload }: Frame): LogChunk {
  if (payload.length < TIME_BYTES) throw new FrameError("a log record lacks its time");
  return { atMs: payload.readDoubleBE(0), data: payload.subarray(TIME_BYTES) };
}

/** An instance's log is numbered segments of records, and an empty `end` file once it is whole. */
export function logFileName({ container, attempt }: Instance, part: number | "end"): string {
  return `log.${container}.${attempt}.${part}`;
}

/** The copy in a job's directory. `isOver` says that no more will be written, for a job that died before the end. */
export function framedLog(dir: string, instance: Instance, isOver: () => boolean): StoredLog {
  const pathOf = (part: number | "end"): string => join(dir, logFileName(instance, part));
  const prefix = logFileName(instance, 0).slice(0, -1);

  // No name is tried before it is listed: NFS would remember for up to a minute that it was missing.
  const list = async (): Promise<string[]> => (await unlessMissing(readdir(dir))) ?? [];

  async function listSegments(): Promise<number[]> {
    const names = await list();
    const parts = names.filter((name) => name.startsWith(prefix)).map((name) => Number(name.slice(prefix.length)));
    return parts.filter(Number.isInteger).sort((a, b) => a - b);
  }

  return {
    async *backwards() {
      for (const segment of (await listSegments()).reverse()) {
        const frames = new FrameDecoder().push((await unlessMissing(readFile(pathOf(segment)))) ?? Buffer.alloc(0));
        yield { segment, offset: 0, bytes: Buffer.concat(frames.map((frame) => decodeLogChunk(frame).data)) };
      }
    },
    cursor({ segment: current, offset: skip }) {
      let [start, decoder] = [0, new FrameDecoder()];
      return async function* () {
        for (const segment of (await listSegments()).filter((each) => each >= current)) {
          if (segment > current) [current, start, skip, decoder] = [segment, 0, 0, new FrameDecoder()];
          try {
            for await (const bytes of createReadStream(pathOf(segment), { start })) {
              start += bytes.length;
              for (const { atMs, data } of decoder.push(bytes).map(decodeLogChunk)) {
                if (skip < data.length) yield { atMs, data: data.subarray(skip) };
                skip = Math.max(0, skip - data.length);
              }
            }
          } catch (error) {
            if (errorCode(error) !== "ENOENT") throw error;
          }
        }
      };
    },
    watch(onChange) {
      const look = (): void =>
        void list().then(
          (names) => onChange(names.includes(logFileName(instance, "end")) || isOver()),
          () => onChange(isOver()),
        );
      look();
      const poll = setInterval(look, FOLLOW_POLL_MS);
      return () => clearInterval(poll);
    },
  };
}
