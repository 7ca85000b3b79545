import { appendFile, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { PodInput } from "@podferry/core";
import { ProviderError } from "@podferry/core";
import {
  errorCode,
  makePrivateDirectory,
  readIfPresent,
  removeTree,
  syncPath,
  writeFileAtomically,
} from "@podferry/system/files";
import { parseJson } from "@podferry/system/json";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import { DamageError, damaged } from "./format.ts";
import { journalLines, parseJournal, wholeJournal } from "./journal-text.ts";
import { Tombstones } from "./tombstones.ts";

/** How far a journal grows before a snapshot replaces it, which bounds a pod that restarts for weeks. */
const COMPACT_AFTER_BYTES = 64 * 1024;
const SAFE_UID = /^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$/;

/** All that a create writes. */
const FIRST_FILES = ["input.json", "journal.jsonl"];

interface LoadedPod<Entry> {
  readonly uid: string;
  readonly entries: readonly Entry[];
  /** Why there are no entries. */
  readonly damage?: unknown;
}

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
  /** What each journal has grown by since it was written whole. One whose end may be torn is not listed. */
  readonly #appendedBytes = new Map<string, number>();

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
  async load(): Promise<LoadedPod<Entry>[]> {
    const pods: LoadedPod<Entry>[] = [];
    for (const entry of await readdir(this.#pods, { withFileTypes: true })) {
      if (!entry.isDirectory() || !SAFE_UID.test(entry.name)) continue;
      const uid = entry.name;
      try {
        pods.push({ uid, entries: await this.#readJournal(uid) });
      } catch (damage) {
        if (!(damage instanceof DamageError) && errorCode(damage) !== "EIO") throw damage;
        pods.push({ uid, entries: [], damage });
      }
    }
    const wasStored = ({ entries, damage }: LoadedPod<Entry>): unknown => entries.length > 0 || damage;
    for (const pod of pods) if (!wasStored(pod)) await removeTree(this.dirOf(pod.uid));
    return pods.filter(wasStored);
  }

  /** Durable when it returns. Needs at least one entry. */
  create(uid: string, input: PodInput, entries: readonly Entry[]): Promise<void> {
    return this.#queue.run(uid, async () => {
      const dir = this.dirOf(uid);
      try {
        await makePrivateDirectory(dir);
        if (this.durable) await writeFile(this.#inputOf(uid), JSON.stringify(input), { mode: 0o600 });
        await writeFile(this.#journalOf(uid), wholeJournal(entries), { mode: 0o600 });
        if (this.durable) await Promise.all([this.#inputOf(uid), this.#journalOf(uid), dir, this.#pods].map(syncPath));
      } catch (error) {
        await removeTree(dir);
        throw error;
      }
      this.#appendedBytes.set(uid, 0);
    });
  }

  /**
   * `snapshot` is one entry that stands for the whole journal, `entries` included. It takes the journal's place when
   * that has grown long, and after a write that failed or was cut off.
   */
  append(
    uid: string,
    entries: readonly Entry[],
    { snapshot, sync }: { readonly snapshot: Entry; readonly sync: boolean },
  ): Promise<void> {
    return this.#queue.run(uid, async () => {
      const path = this.#journalOf(uid);
      const text = journalLines(entries);
      const appended = this.#appendedBytes.get(uid) ?? Number.POSITIVE_INFINITY;
      const compacts = appended > COMPACT_AFTER_BYTES;
      this.#appendedBytes.delete(uid);
      if (compacts) await writeFileAtomically(path, wholeJournal([snapshot]), { sync: this.durable });
      else if (text) await appendFile(path, text, { flush: sync && this.durable });
      this.#appendedBytes.set(uid, compacts ? 0 : appended + Buffer.byteLength(text));
    });
  }

  /** Nothing once it has been removed, or if a power cut tore it before the create was acknowledged. */
  readInput(uid: string): Promise<PodInput | undefined> {
    return this.#queue.run(
      uid,
      async () => parseJson((await readIfPresent(this.#inputOf(uid)))?.toString() ?? "") as PodInput | undefined,
    );
  }

  /** Only a later process reads it, so a store that is not durable keeps its secrets off the disk. */
  writeInput(uid: string, input: PodInput): Promise<void> {
    return this.#queue.run(uid, async () => {
      if (this.durable) await writeFileAtomically(this.#inputOf(uid), JSON.stringify(input), { sync: true });
    });
  }

  removeInput(uid: string): Promise<void> {
    const path = this.#inputOf(uid);
    return this.#queue.run(uid, async () => {
      await Promise.all([path, `${path}.new`].map((file) => rm(file, { force: true })));
    });
  }

  /** Leaves no tombstone. */
  discard(uid: string): Promise<void> {
    return this.#queue.run(uid, async () => {
      await rm(this.#journalOf(uid), { force: true });
      this.#appendedBytes.delete(uid);
      await removeTree(this.dirOf(uid));
    });
  }

  async addTombstone(uid: string): Promise<void> {
    await this.#tombstones.add(checked(uid));
  }

  async hasTombstone(uid: string): Promise<boolean> {
    return this.#tombstones.has(checked(uid));
  }

  async #readJournal(uid: string): Promise<Entry[]> {
    const path = this.#journalOf(uid);
    const bytes = (await readIfPresent(path)) ?? Buffer.alloc(0);
    const { entries, length } = parseJournal(path, bytes);
    if (entries.length === 0 && (await readdir(this.dirOf(uid))).some((name) => !FIRST_FILES.includes(name)))
      throw damaged(path, "it is empty, and the pod had begun");
    if (entries.length > 0 && length === bytes.length) this.#appendedBytes.set(uid, length);
    return entries as Entry[];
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
