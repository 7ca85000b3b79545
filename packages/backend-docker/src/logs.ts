import type { IncomingMessage } from "node:http";
import { type InstanceRef, type LogChunk, type LogSelection, ProviderError } from "@podferry/core";
import type { Archive } from "./archive.ts";
import type { OwnContainers } from "./containers.ts";
import { type Daemon, ignoring } from "./daemon.ts";
import { instanceName } from "./labels.ts";
import { type Entry, parseLogs } from "./log-entries.ts";
import { repairFollow } from "./repair-follow.ts";

/** Docker 23, with API 1.42, follows logs correctly. */
function followsBadly(reply: IncomingMessage): boolean {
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
    since: Math.max(0, Math.floor((selection.sinceMs ?? 0) / 1000)),
    tail: selection.tailLines ?? "all",
  };
  return daemon.stream("GET", `/containers/${id}/logs`, query, signal);
}

/** Counts entries, as Docker's own `tail` does. Reading twice needs no memory, however many are asked for. */
async function* tailOf(read: () => AsyncIterable<Entry>, count: number): AsyncGenerator<Entry> {
  let left = 0;
  for await (const _ of read()) left++;
  for await (const entry of read()) if (left-- <= count) yield entry;
}

async function* resumed(first: Promise<IteratorResult<Entry>>, rest: AsyncIterator<Entry>): AsyncGenerator<Entry> {
  try {
    for (let next = await first; !next.done; next = await rest.next()) yield next.value;
  } finally {
    await rest.return?.();
  }
}

export class Logs {
  constructor(
    private readonly containers: OwnContainers,
    private readonly archive: Archive,
  ) {}

  async *read(ref: InstanceRef, selection: LogSelection, signal: AbortSignal): AsyncGenerator<LogChunk> {
    try {
      for await (const { atMs, data } of await this.#open(ref, selection, signal)) {
        if (signal.aborted) return;
        yield { atMs, data };
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  async #open(ref: InstanceRef, selection: LogSelection, signal: AbortSignal): Promise<AsyncIterable<Entry>> {
    const entries =
      (await this.#fromArchive(ref, selection)) ??
      (await this.#fromDocker(ref, selection, signal)) ??
      // It may have moved meanwhile.
      (await this.#fromArchive(ref, selection));
    if (!entries) throw new ProviderError("not-found", "the container and its log have been removed from Docker");
    return entries;
  }

  async #fromDocker(
    ref: InstanceRef,
    selection: LogSelection,
    signal: AbortSignal,
  ): Promise<AsyncIterable<Entry> | undefined> {
    const found = await this.containers.find(instanceName(ref));
    if (!found) return undefined;
    const follow = selection.follow && found.State.Running;
    const reply = await requestLog(this.containers.daemon, found.Id, { ...selection, follow }, signal).catch(
      ignoring(404, 409),
    );
    if (!reply) return undefined;
    const entries = await this.#unlessMoved(ref, parseLogs(reply, found.Config.Tty), follow);
    if (!entries) {
      reply.destroy();
      return undefined;
    }
    if (!follow || !followsBadly(reply)) return entries;
    return repairFollow(entries, (sinceMs) =>
      // The pod may be gone by now, and its follower is owed no error for that.
      this.#open(
        ref,
        sinceMs === undefined ? { ...selection, follow: false } : { follow: false, sinceMs },
        signal,
      ).catch(() => []),
    );
  }

  /**
   * While it removes a container, Docker can send part of its log, none, or an error. It has opened the files by its first
   * entry, and the removal follows the archiving, so a log that is not archived by then is whole.
   */
  async #unlessMoved(
    ref: InstanceRef,
    entries: AsyncIterable<Entry>,
    follow: boolean,
  ): Promise<AsyncIterable<Entry> | undefined> {
    const rest = entries[Symbol.asyncIterator]();
    const first = rest.next();
    const begun = await first.then(
      ({ done }) => !done,
      () => false,
    );
    // The archive cannot tell which lines came after a follower asked.
    if (!(follow && begun) && (await this.archive.find(ref))) return undefined;
    return resumed(first, rest);
  }

  async #fromArchive(ref: InstanceRef, { tailLines }: LogSelection): Promise<AsyncIterable<Entry> | undefined> {
    const archived = await this.archive.find(ref);
    if (!archived) return undefined;
    const read = (): AsyncIterable<Entry> => parseLogs(this.archive.log(ref), archived.tty);
    return tailLines === undefined ? read() : tailOf(read, tailLines);
  }
}
