import { open, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { PodInput } from "@podferry/core";
import { ProviderError } from "@podferry/core";
import { makePrivateDirectory, readIfPresent, removeTree, syncPath, writeFileAtomically } from "@podferry/system/files";
import { parseJson } from "@podferry/system/json";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import { journalLines, parseJournal, wholeJournal } from "./journal-text.ts";
import { Tombstones } from "./tombstones.ts";

export interface StoredPod<Entry> {
  readonly uid: string;
  readonly entries: readonly Entry[];
}

const SAFE_UID = /^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$/;

function checked(uid: string): string {
  if (SAFE_UID.test(uid)) return uid;
  throw new ProviderError("bad-request", "metadata.uid: use up to 128 letters, digits, '.', '_' and '-', as in a UUID");
}

/**
 * `pods/UID/` holds a journal of JSON objects and, apart from it, the pod's secret input. Calls for one pod take effect
 * in the order in which they were made.
 */
export class PodStore<Entry extends object> {
  readonly #pods: string;
  readonly #tombstones: Tombstones;
  readonly #queue = new KeyedQueue();
  /** The end of each journal's last whole line. What follows it is left from a write that was cut off. */
  readonly #ends = new Map<string, { readonly length: number; readonly ragged: boolean }>();

  constructor(
    dir: string,
    private readonly durable: boolean,
  ) {
    this.#pods = join(dir, "pods");
    this.#tombstones = new Tombstones(join(dir, "tombstones"));
  }

  dirOf(uid: string): string {
    return join(this.#pods, checked(uid));
  }

  /** Call it once, first. A directory with no entry is from a create that was never acknowledged, and is removed. */
  async load(): Promise<StoredPod<Entry>[]> {
    const pods: StoredPod<Entry>[] = [];
    for (const entry of await readdir(this.#pods, { withFileTypes: true })) {
      if (!entry.isDirectory() || !SAFE_UID.test(entry.name)) continue;
      const path = this.#journalOf(entry.name);
      const bytes = (await readIfPresent(path)) ?? Buffer.alloc(0);
      const { entries, length } = parseJournal(path, bytes);
      if (entries.length > 0) this.#ends.set(entry.name, { length, ragged: length < bytes.length });
      pods.push({ uid: entry.name, entries: entries as Entry[] });
    }
    for (const { uid, entries } of pods) if (entries.length === 0) await removeTree(this.dirOf(uid));
    return pods.filter(({ entries }) => entries.length > 0);
  }

  /** Durable when it returns. Needs at least one entry. */
  create(uid: string, input: PodInput, entries: readonly Entry[]): Promise<void> {
    return this.#queue.run(uid, async () => {
      const dir = this.dirOf(uid);
      const text = wholeJournal(entries);
      try {
        await makePrivateDirectory(dir);
        await writeFile(this.#inputOf(uid), JSON.stringify(input), { mode: 0o600 });
        await writeFile(this.#journalOf(uid), text, { mode: 0o600 });
        if (this.durable) await Promise.all([this.#inputOf(uid), this.#journalOf(uid), dir, this.#pods].map(syncPath));
      } catch (error) {
        await removeTree(dir);
        throw error;
      }
      this.#ends.set(uid, { length: Buffer.byteLength(text), ragged: false });
    });
  }

  /** If it rejects, the entries count as not written. */
  append(uid: string, entries: readonly Entry[], { sync }: { readonly sync: boolean }): Promise<void> {
    return this.#queue.run(uid, async () => {
      const end = this.#ends.get(uid);
      if (!end) throw new Error(`pod ${uid} has no journal to append to`);
      const text = journalLines(entries);
      const handle = await open(this.#journalOf(uid), "a");
      try {
        this.#ends.set(uid, { length: end.length, ragged: true });
        if (end.ragged) await handle.truncate(end.length);
        await handle.writeFile(text);
        if (sync && this.durable) await handle.datasync();
        this.#ends.set(uid, { length: end.length + Buffer.byteLength(text), ragged: false });
      } finally {
        await handle.close();
      }
    });
  }

  /** Compaction: atomic and durable. */
  replace(uid: string, entries: readonly Entry[]): Promise<void> {
    return this.#queue.run(uid, async () => {
      const text = wholeJournal(entries);
      // If this fails it is unknown which journal is in place, so only another `replace` may follow.
      this.#ends.delete(uid);
      await writeFileAtomically(this.#journalOf(uid), text, { sync: this.durable });
      this.#ends.set(uid, { length: Buffer.byteLength(text), ragged: false });
    });
  }

  /** Nothing once it has been removed, or if a power cut tore it before the create was acknowledged. */
  readInput(uid: string): Promise<PodInput | undefined> {
    return this.#queue.run(
      uid,
      async () => parseJson((await readIfPresent(this.#inputOf(uid)))?.toString() ?? "") as PodInput | undefined,
    );
  }

  writeInput(uid: string, input: PodInput): Promise<void> {
    return this.#queue.run(uid, () =>
      writeFileAtomically(this.#inputOf(uid), JSON.stringify(input), { sync: this.durable }),
    );
  }

  removeInput(uid: string): Promise<void> {
    const path = this.#inputOf(uid);
    return this.#queue.run(uid, async () => {
      await Promise.all([path, `${path}.new`].map((file) => rm(file, { force: true })));
    });
  }

  /** Leaves a tombstone. */
  async remove(uid: string): Promise<void> {
    await this.addTombstone(uid);
    await this.discard(uid);
  }

  /** Leaves no tombstone: for a create that was never acknowledged, and so may come again. */
  discard(uid: string): Promise<void> {
    return this.#queue.run(uid, async () => {
      await rm(this.#journalOf(uid), { force: true });
      this.#ends.delete(uid);
      await removeTree(this.dirOf(uid));
    });
  }

  async addTombstone(uid: string): Promise<void> {
    await this.#tombstones.add(checked(uid));
  }

  async hasTombstone(uid: string): Promise<boolean> {
    return this.#tombstones.has(checked(uid));
  }

  #journalOf(uid: string): string {
    return join(this.dirOf(uid), "journal.jsonl");
  }

  #inputOf(uid: string): string {
    return join(this.dirOf(uid), "input.json");
  }
}

export async function openPodStore<Entry extends object>(dir: string, durable = true): Promise<PodStore<Entry>> {
  await Promise.all(["pods", "tombstones"].map((name) => makePrivateDirectory(join(dir, name))));
  return new PodStore(dir, durable);
}
