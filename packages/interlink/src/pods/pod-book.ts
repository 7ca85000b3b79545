import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type BackendContext, ProviderError, SetupError } from "@podferry/core";
import { endedStatus, isTerminal } from "@podferry/core/status";
import { openPodStore, type PodStore, StatusCache } from "@podferry/provider-kit";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import { type Failure, type PodRecord, type Progress, reportOf, withoutSecrets } from "./pod-record.ts";

type Change = Partial<Omit<PodRecord, "uid">>;

/** The pods that this client has given to its site. A change is stored before anyone is told of it. */
export class PodBook {
  readonly board = new StatusCache();
  readonly #pods = new Map<string, { record: PodRecord; lastWarning?: string }>();
  readonly #turns = new KeyedQueue();

  private constructor(private readonly store: PodStore<Partial<Progress>>) {}

  static async open({ stateDir }: BackendContext): Promise<PodBook> {
    const store = await openPodStore<Partial<Progress>>(join(stateDir, "backend", "interlink"));
    const book = new PodBook(store);
    for (const { uid, entries } of await store.load()) {
      const input = await store.readInput(uid);
      if (input !== undefined) book.#remember(Object.assign({ uid, input }, ...entries));
      else if (entries.length === 1) await store.discard(uid);
      else
        throw new SetupError(`${store.dirOf(uid)} has lost its input.json`, "restore it, or move the directory away");
    }
    return book;
  }

  get(uid: string): PodRecord | undefined {
    return this.#pods.get(uid)?.record;
  }

  require(uid: string): PodRecord {
    const record = this.get(uid);
    if (record === undefined) throw new ProviderError("not-found", `pod ${uid} not found`);
    return record;
  }

  all(): PodRecord[] {
    return [...this.#pods.values()].map(({ record }) => record);
  }

  /** Returns the record that is there already, if one is. */
  add(record: PodRecord): Promise<PodRecord | "deleted"> {
    const { uid, input, ...progress } = record;
    return this.#turns.run(uid, async () => {
      const known = this.get(uid);
      if (known !== undefined) return known;
      if (await this.store.hasTombstone(uid)) return "deleted";
      await this.store.create(uid, input, [progress]);
      this.#remember(record);
      return record;
    });
  }

  /** Does nothing for a pod that is not ours, or that has ended. */
  change(uid: string, decide: (record: PodRecord) => Change): Promise<void> {
    return this.#turns.run(uid, async () => {
      const pod = this.#pods.get(uid);
      if (pod === undefined || isTerminal(pod.record.status)) return;
      const old = pod.record;
      const changes = Object.entries(decide(old)).filter(
        ([key, value]) => value !== undefined && !isDeepStrictEqual(value, old[key as keyof Change]),
      );
      if (changes.length === 0) return;
      const { input: given = old.input, ...entry }: Change = Object.fromEntries(changes);
      const ends = isTerminal(entry.status);
      const record = { ...old, ...entry, input: ends || entry.stage === "accepted" ? withoutSecrets(given) : given };
      const { uid: _, input, ...progress } = record;
      // The journal goes first: a held pod without its secrets must never be sent.
      const sync = ends || Object.keys(entry).some((key) => key !== "status");
      await this.store.append(uid, [entry], { snapshot: progress, sync });
      this.#remember(record);
      if (!isDeepStrictEqual(input, old.input)) await this.store.writeInput(uid, input);
    });
  }

  fail(uid: string, failure: Failure, alongside: Change = {}): Promise<void> {
    return this.change(uid, ({ input, status }) => ({
      ...alongside,
      status: endedStatus(input.pod, status, { atMs: Date.now(), ...failure }),
    }));
  }

  /** Says the same thing only once in a row. */
  warn(uid: string, reason: string, message: string): void {
    const pod = this.#pods.get(uid);
    if (pod === undefined || pod.lastWarning === message) return;
    pod.lastWarning = message;
    this.board.announce({ uid, atMs: Date.now(), type: "Warning", reason, message });
  }

  /** The record of an ended pod, or nothing for an unknown one. */
  forgettable(uid: string): PodRecord | undefined {
    const record = this.get(uid);
    if (record?.status === undefined || isTerminal(record.status)) return record;
    throw new ProviderError("bad-request", `pod ${uid} has not ended; delete it first`);
  }

  /** Leaves a tombstone, for an unknown UID too. */
  forget(uid: string): Promise<void> {
    return this.#turns.run(uid, async () => {
      await this.store.remove(uid);
      this.#pods.delete(uid);
      this.board.forget(uid);
    });
  }

  /** Drops a pod that the site has never reported. It can be added again. */
  discard(uid: string): Promise<void> {
    return this.#turns.run(uid, async () => {
      if (this.get(uid)?.status !== undefined) return;
      await this.store.discard(uid);
      this.#pods.delete(uid);
    });
  }

  close(): Promise<void> {
    return this.#turns.idle();
  }

  #remember(record: PodRecord): void {
    this.#pods.set(record.uid, { ...this.#pods.get(record.uid), record });
    if (record.status !== undefined) this.board.publish(reportOf(record));
  }
}
