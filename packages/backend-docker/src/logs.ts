import type { IncomingMessage } from "node:http";
import { type InstanceRef, type LogChunk, type LogSelection, ProviderError } from "@podferry/core";
import type { Archive } from "./archive.ts";
import type { OwnContainers } from "./containers.ts";
import { type Daemon, ignoring } from "./daemon.ts";
import { instanceName } from "./labels.ts";
import { parseLogs } from "./log-entries.ts";

/** Before Docker 23, a follower is sent a log file again when that is rotated. */
function replaysOnRotation(reply: IncomingMessage): boolean {
  return Number(String(reply.headers["api-version"]).split(".")[1]) < 42;
}

export function requestLog(
  daemon: Daemon,
  id: string,
  selection: LogSelection,
  signal: AbortSignal,
): Promise<IncomingMessage> {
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
    return (
      reply && parseLogs(reply, { tty: found.Config.Tty, mayReplay: selection.follow && replaysOnRotation(reply) })
    );
  }

  async #fromArchive(ref: InstanceRef, { tailLines }: LogSelection): Promise<AsyncIterable<LogChunk> | undefined> {
    const archived = await this.archive.find(ref);
    if (!archived) return undefined;
    const read = (): AsyncIterable<LogChunk> => parseLogs(this.archive.log(ref), archived);
    return tailLines === undefined ? read() : tailOf(read, tailLines);
  }
}
