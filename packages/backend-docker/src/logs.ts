import type { Readable } from "node:stream";
import { type InstanceRef, type LogChunk, type LogSelection, ProviderError } from "@podferry/core";
import type { Archive } from "./archive.ts";
import type { OwnContainers } from "./containers.ts";
import { type Daemon, ignoring } from "./daemon.ts";
import { readFrames } from "./frames.ts";
import { instanceName } from "./labels.ts";

const STAMP_BYTES = "2006-01-02T15:04:05.000000000Z ".length;
/** Docker stores a longer line as several entries. */
const MAX_ENTRY_BYTES = STAMP_BYTES + 16_384;

async function* framedEntries(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  for await (const { channel, data } of readFrames(source)) {
    if (channel === "daemon") throw new Error(data.toString().trim());
    yield data;
  }
}

/** With a TTY there are no frames: an entry ends with its line, or at the size limit. */
async function* unframedEntries(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let pending: Buffer = Buffer.alloc(0);
  for await (const chunk of source) {
    pending = Buffer.concat([pending, chunk]);
    for (;;) {
      const end = pending.subarray(0, MAX_ENTRY_BYTES).indexOf("\n") + 1 || MAX_ENTRY_BYTES;
      if (pending.length < end) break;
      yield pending.subarray(0, end);
      pending = pending.subarray(end);
    }
  }
  if (pending.length > 0) yield pending;
}

export async function* parseLogs(source: AsyncIterable<Buffer>, tty: boolean): AsyncGenerator<LogChunk> {
  for await (const entry of tty ? unframedEntries(source) : framedEntries(source)) {
    const atMs = Date.parse(entry.toString("latin1", 0, STAMP_BYTES - 1));
    if (Number.isNaN(atMs)) throw new Error("Docker sent a log entry without a time");
    yield { atMs, data: entry.subarray(STAMP_BYTES) };
  }
}

export function requestLog(
  daemon: Daemon,
  id: string,
  selection: LogSelection,
  signal: AbortSignal,
): Promise<Readable> {
  const query = {
    stdout: true,
    stderr: true,
    timestamps: true,
    follow: selection.follow,
    tail: selection.tailLines ?? "all",
  };
  return daemon.stream("GET", `/containers/${id}/logs`, query, signal);
}

/** Counts entries, as Docker's own `tail` does. Reading twice needs no memory, however many are asked for. */
async function* tailOf(read: () => AsyncIterable<LogChunk>, count: number): AsyncGenerator<LogChunk> {
  let left = 0;
  for await (const _ of read()) left++;
  for await (const chunk of read()) if (left-- <= count) yield chunk;
}

export class Logs {
  constructor(
    private readonly containers: OwnContainers,
    private readonly archive: Archive,
  ) {}

  async *read(ref: InstanceRef, selection: LogSelection, signal: AbortSignal): AsyncGenerator<LogChunk> {
    try {
      const chunks =
        (await this.#fromArchive(ref, selection)) ??
        (await this.#fromDocker(ref, selection, signal)) ??
        // It may have moved meanwhile.
        (await this.#fromArchive(ref, selection));
      if (!chunks) throw new ProviderError("not-found", "the container and its log have been removed from Docker");
      for await (const chunk of chunks) {
        if (signal.aborted) return;
        yield chunk;
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  async #fromDocker(
    ref: InstanceRef,
    selection: LogSelection,
    signal: AbortSignal,
  ): Promise<AsyncIterable<LogChunk> | undefined> {
    const found = await this.containers.find(instanceName(ref));
    const reply =
      found && (await requestLog(this.containers.daemon, found.Id, selection, signal).catch(ignoring(404, 409)));
    return reply && parseLogs(reply, found.Config.Tty);
  }

  async #fromArchive(ref: InstanceRef, { tailLines }: LogSelection): Promise<AsyncIterable<LogChunk> | undefined> {
    const archived = await this.archive.find(ref);
    if (!archived) return undefined;
    const read = (): AsyncIterable<LogChunk> => parseLogs(this.archive.log(ref), archived.tty);
    return tailLines === undefined ? read() : tailOf(read, tailLines);
  }
}
