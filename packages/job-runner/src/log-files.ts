import { createReadStream } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { LogChunk } from "@podferry/core";
import { errorCode, unlessMissing } from "@podferry/system/files";
import { FrameDecoder } from "@podferry/transport/frames";
import type { LogAddress } from "./protocol/apis.ts";
import { decodeLogChunk, encodeLogChunk } from "./protocol/log-records.ts";

const NEWLINE = 0x0a;
const FOLLOW_POLL_MS = 100;

type Instance = Pick<LogAddress, "container" | "attempt">;

/** An instance's log is numbered segments of frames, and an empty `end` file once it is whole. */
export function logFileName({ container, attempt }: Instance, part: number | "end"): string {
  return `log.${container}.${attempt}.${part}`;
}

async function listLog(dir: string, instance: Instance): Promise<{ segments: number[]; isWhole: boolean }> {
  const prefix = logFileName(instance, "end").slice(0, -"end".length);
  const names = (await unlessMissing(readdir(dir))) ?? [];
  const parts = names.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
  const segments = parts.map(Number).filter(Number.isInteger);
  return { segments: segments.sort((a, b) => a - b), isWhole: parts.includes("end") };
}

interface Position {
  readonly segment: number;
  /** Bytes of output, not of the file. */
  readonly skip: number;
}

/** Reads segments from the last one back, and no more of them than hold the lines. */
async function findTail(pathOf: (segment: number) => string, segments: number[], lines: number): Promise<Position> {
  let wanted = lines;
  let isLastOutput = true;
  for (const segment of segments.toReversed()) {
    const frames = new FrameDecoder().push((await unlessMissing(readFile(pathOf(segment)))) ?? Buffer.alloc(0));
    const output = Buffer.concat(frames.map((frame) => decodeLogChunk(frame).data));
    if (lines === 0) return { segment, skip: output.length };
    let before = output.length;
    if (isLastOutput && output.at(-1) === NEWLINE) before--;
    isLastOutput &&= output.length === 0;
    while (before > 0) {
      before = output.lastIndexOf(NEWLINE, before - 1);
      if (before >= 0 && --wanted === 0) return { segment, skip: before + 1 };
    }
  }
  return { segment: 0, skip: 0 };
}

/** `isOver` says that nothing more will be written, for a job that died before its log was whole. */
export async function* readLog(dir: string, address: LogAddress, isOver: () => boolean): AsyncGenerator<LogChunk> {
  const { follow, tailLines } = address.selection;
  const pathOf = (segment: number): string => join(dir, logFileName(address, segment));
  let { segment: current, skip } =
    tailLines === undefined
      ? { segment: 0, skip: 0 }
      : await findTail(pathOf, (await listLog(dir, address)).segments, tailLines);
  let offset = 0;
  let decoder = new FrameDecoder();
  for (let wasWhole = false; ; ) {
    const isLastPass = !follow || wasWhole || isOver();
    const { segments, isWhole } = await listLog(dir, address);
    for (const segment of segments.filter((candidate) => candidate >= current)) {
      if (segment > current) [current, offset, skip, decoder] = [segment, 0, 0, new FrameDecoder()];
      try {
        for await (const bytes of createReadStream(pathOf(segment), { start: offset })) {
          offset += bytes.length;
          for (const { atMs, data } of decoder.push(bytes).map(decodeLogChunk)) {
            if (skip < data.length) yield { atMs, data: data.subarray(skip) };
            skip = Math.max(0, skip - data.length);
          }
        }
      } catch (error) {
        if (errorCode(error) !== "ENOENT") throw error;
      }
    }
    if (isLastPass) return;
    // A listing is not atomic: it can show the end and miss the last segment.
    wasWhole = isWhole;
    if (!isWhole) await sleep(FOLLOW_POLL_MS);
  }
}

export function serveLog(dir: string, address: LogAddress, channel: Duplex, isOver: () => boolean): void {
  async function* frames(): AsyncGenerator<Buffer> {
    for await (const chunk of readLog(dir, address, () => channel.destroyed || isOver())) yield encodeLogChunk(chunk);
  }
  pipeline(frames, channel).catch((error) => channel.destroy(error));
}
