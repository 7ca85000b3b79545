import { isDeepStrictEqual } from "node:util";
import type { PodInput } from "@podferry/core";
import { endedStatus, isTerminal } from "@podferry/core/status";
import type { PodHandle, PodRegistry } from "@podferry/provider-kit";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import { type Failure, type PodRecord, type Progress, reportOf, withoutSecrets } from "./pod-record.ts";

type Change = Partial<Omit<PodRecord, "uid">>;

export type SiteRegistry = PodRegistry<Partial<Progress>, SitePod>;

/** A pod that this client has given to its site. A change is stored before anyone is told of it. */
export class SitePod implements PodHandle {
  readonly #writes = new KeyedQueue();
  #lastWarning: string | undefined;
  #isClosed = false;

  constructor(
    private readonly registry: SiteRegistry,
    public record: PodRecord,
    readonly cleanUp: () => Promise<void>,
  ) {
    this.#publish();
  }

  /** Of a pod that it has never reported only the site can tell, and it will refuse to clean up a live one. */
  get hasEnded(): boolean {
    return this.record.status === undefined || isTerminal(this.record.status);
  }

  /** For an upstream site. Once a pod has been sent only its deadline can change, since no route updates one. */
  update(input: PodInput): Promise<void> {
    const { activeDeadlineSeconds } = input.pod.spec;
    return this.change(({ stage, input: old }) => ({
      input:
        stage === "held" ? input : { ...old, pod: { ...old.pod, spec: { ...old.pod.spec, activeDeadlineSeconds } } },
    }));
  }

  /** For an upstream site, which is told in the background. */
  async delete(gracePeriodSeconds: number | undefined): Promise<void> {
    await this.change(({ deletion }) => {
      const shortens =
        gracePeriodSeconds !== undefined &&
        gracePeriodSeconds < (deletion?.gracePeriodSeconds ?? Number.POSITIVE_INFINITY);
      return deletion === undefined || shortens ? { deletion: { failure: deletion?.failure, gracePeriodSeconds } } : {};
    });
    if (this.record.stage === "held") await this.fail({});
  }

  /** Does nothing once the status is final. */
  change(decide: (record: PodRecord) => Change): Promise<void> {
    const { store } = this.registry;
    return this.#writes.run("", async () => {
      const old = this.record;
      if (this.#isClosed || isTerminal(old.status)) return;
      const changes = Object.entries(decide(old)).filter(
        ([key, value]) => value !== undefined && !isDeepStrictEqual(value, old[key as keyof Change]),
      );
      if (changes.length === 0) return;
      const { input: given = old.input, ...entry }: Change = Object.fromEntries(changes);
      const ends = isTerminal(entry.status);
      const record = { ...old, ...entry, input: ends || entry.stage === "accepted" ? withoutSecrets(given) : given };
      const { uid, input, ...snapshot } = record;
      // The journal goes first: a held pod without its secrets must never be sent.
      await store.append(uid, [entry], { snapshot, sync: ends || Object.keys(entry).some((key) => key !== "status") });
      this.record = record;
      this.#publish();
      if (!isDeepStrictEqual(input, old.input)) await store.writeInput(uid, input);
    });
  }

  fail(failure: Failure, alongside: Change = {}): Promise<void> {
    return this.change(({ input, status }) => ({
      ...alongside,
      status: endedStatus(input.pod, status, { atMs: Date.now(), ...failure }),
    }));
  }

  /** Says the same thing only once in a row. */
  warn(reason: string, message: string): void {
    if (this.#lastWarning === message) return;
    this.#lastWarning = message;
    this.registry.statuses.announce({ uid: this.record.uid, atMs: Date.now(), type: "Warning", reason, message });
  }

  close(): Promise<void> {
    return this.#writes.run("", async () => {
      this.#isClosed = true;
    });
  }

  #publish(): void {
    if (this.record.status !== undefined) this.registry.statuses.publish(reportOf(this.record));
  }
}
