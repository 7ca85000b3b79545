import {
  type CreateResult,
  type Finding,
  type Logger,
  messageOf,
  type PodInput,
  ProviderError,
  SILENT_LOGGER,
} from "@podferry/core";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import { openPodStore, type PodStore } from "./state/pod-store.ts";
import { StatusCache } from "./status-cache.ts";

/** A provider's own object for one pod. The registry makes one call at a time for each pod. */
export interface PodHandle {
  /** Whether the pod's final status is stored. */
  readonly hasEnded: boolean;
  update?(input: PodInput): Promise<void>;
  /** As `Provider.delete`. It can come again, and after the end. */
  delete(gracePeriodSeconds: number | undefined): Promise<void>;
  /** Removes what an ended pod has left outside the store. If it rejects, the pod is not forgotten. */
  cleanUp?(): Promise<void>;
  /** Lets go of timers and files, and resolves when the handle writes no more. */
  close?(): Promise<void>;
}

export interface StoredPod<Entry> {
  readonly uid: string;
  readonly entries: readonly Entry[];
  /** Missing once it has been removed, or if a power cut tore it before the create was acknowledged. */
  readonly input: PodInput | undefined;
}

/** The pods of one directory, and the rules of `Provider` for their UIDs. Calls for one UID take turns. */
export class PodRegistry<Entry extends object, Handle extends PodHandle> {
  readonly statuses = new StatusCache();
  readonly #pods = new Map<string, Handle>();
  readonly #turns = new KeyedQueue();
  #isClosed = false;

  private constructor(
    readonly store: PodStore<Entry>,
    private readonly log: Logger,
  ) {}

  /** With `durable` false nothing waits for the disk. */
  static async open<Entry extends object, Handle extends PodHandle>(
    dir: string,
    { durable = true, log = SILENT_LOGGER } = {},
  ): Promise<PodRegistry<Entry, Handle>> {
    return new PodRegistry(await openPodStore<Entry>(dir, durable), log);
  }

  get pods(): ReadonlyMap<string, Handle> {
    return this.#pods;
  }

  /**
   * Call it once, first. A pod that gets no handle is dropped without a tombstone, so its create can come again. One
   * whose journal is damaged, or for which `restore` throws, may have run: it is dropped with a tombstone, and its UID
   * returned. `keepsDamaged` leaves its files for the caller to discard.
   */
  async adopt(
    restore: (stored: StoredPod<Entry>) => Handle | undefined,
    { keepsDamaged = false } = {},
  ): Promise<readonly string[]> {
    const damaged: string[] = [];
    for (const { uid, entries, damage } of await this.store.load()) {
      const input = await this.store.readInput(uid);
      let pod: Handle | undefined;
      try {
        if (damage) throw damage;
        pod = restore({ uid, entries, input });
      } catch (error) {
        this.log.error({ uid, error: messageOf(error) }, "giving up a pod's damaged record");
        damaged.push(uid);
        await this.store.addTombstone(uid);
        if (keepsDamaged) continue;
      }
      if (pod) this.#pods.set(uid, pod);
      else await this.store.discard(uid);
    }
    return damaged;
  }

  /** For `Provider.adopt`. A tombstone does not hold here, so `bind` must itself see to it that nothing runs again. */
  readopt(uid: string, bind: () => Promise<Handle | undefined>): Promise<boolean> {
    return this.withPod(uid, async (known) => {
      const pod = known ?? (await bind());
      if (pod) this.#pods.set(uid, pod);
      return pod !== undefined;
    });
  }

  /** Only for a UID that is new does it call `admit`, which refuses the pod, or stores it and makes its handle. */
  create(uid: string, admit: () => Promise<Handle | { readonly refusals: readonly Finding[] }>): Promise<CreateResult> {
    return this.withPod(uid, async (known) => {
      if (known) return { outcome: "accepted" };
      if (await this.store.hasTombstone(uid)) return { outcome: "deleted" };
      const pod = await admit();
      if (!("hasEnded" in pod)) return { outcome: "refused", refusals: pod.refusals };
      this.#pods.set(uid, pod);
      return { outcome: "accepted" };
    });
  }

  update(input: PodInput): Promise<void> {
    return this.withPod(input.pod.metadata.uid, async (pod) => (pod?.hasEnded ? undefined : pod?.update?.(input)));
  }

  delete(uid: string, options?: { readonly gracePeriodSeconds?: number }): Promise<void> {
    return this.withPod(uid, (pod) => (pod ? pod.delete(options?.gracePeriodSeconds) : this.store.addTombstone(uid)));
  }

  forget(uid: string): Promise<void> {
    return this.withPod(uid, async (pod) => {
      if (!pod) return;
      if (!pod.hasEnded) throw new ProviderError("bad-request", `pod ${uid} has not ended; delete it first`);
      await pod.cleanUp?.();
      await this.store.addTombstone(uid);
      await this.discard(uid);
    });
  }

  /** Takes in a stored pod without the checks of `create`. Call it within `withPod`. */
  add(uid: string, pod: Handle): void {
    this.#pods.set(uid, pod);
  }

  /** Drops a pod and leaves no tombstone. Call it within `withPod`. */
  async discard(uid: string): Promise<void> {
    await this.#pods.get(uid)?.close?.();
    await this.store.discard(uid);
    this.#pods.delete(uid);
    this.statuses.forget(uid);
  }

  /** Runs `work` in the UID's turn. So `work`, like a handle, must not wait for another turn of that UID. */
  async withPod<T>(uid: string, work: (pod: Handle | undefined) => Promise<T>): Promise<T> {
    if (this.#isClosed) throw new ProviderError("unavailable", "podferry is shutting down");
    return this.#turns.run(uid, () => work(this.#pods.get(uid)));
  }

  /** Refuses new calls at once, waits for those under way, and then closes each handle. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#turns.idle();
    await Promise.all([...this.#pods.values()].map((pod) => pod.close?.()));
  }
}
