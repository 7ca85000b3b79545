import type { Pod, PodInput, PodReport, PodStatus } from "@podferry/core";
import { type Announcement, fieldPathOf } from "@podferry/core/lifecycle";
import { containersOf } from "@podferry/core/spec";
import { isTerminal, waitingStatus } from "@podferry/core/status";
import type { JobReport } from "@podferry/job-runner/protocol";
import type { PodStore, StatusCache } from "@podferry/provider-kit";
import type { KeyedQueue } from "@podferry/system/keyed-queue";
import { digestOf } from "./desired-state.ts";
import { cutShort, type Explanation } from "./ending.ts";
import type { PodFacts } from "./pod-facts.ts";

type Change = Partial<PodFacts>;
type Wait = Omit<Parameters<typeof waitingStatus>[1], "startedAtMs">;

export interface Ledger {
  readonly store: PodStore<Change>;
  readonly board: StatusCache;
  readonly writes: KeyedQueue;
}

/** One pod's stored facts and published status. Nothing is published that has not been stored. */
export class PodRecord {
  #facts: PodFacts;
  #pod: Pod | undefined;
  #wait: Wait = {};

  constructor(
    private readonly ledger: Ledger,
    readonly uid: string,
    entries: readonly Change[],
    pod: Pod | undefined,
  ) {
    this.#facts = Object.assign({}, ...entries);
    this.#pod = pod;
    this.#publish();
  }

  get facts(): PodFacts {
    return this.#facts;
  }

  /** Until the pod has ended. */
  get pod(): Pod {
    if (!this.#pod) throw new Error("the pod's definition is no longer stored");
    return this.#pod;
  }

  get report(): PodReport {
    const { namespace, name, jobId, final, report, startedAtMs } = this.#facts;
    // A runner's final status is not the pod's until the job's ending is understood.
    const live = report && isTerminal(report.status) ? this.#facts.lastLiveStatus : report?.status;
    const status = final ?? live ?? waitingStatus(this.pod, { ...this.#wait, startedAtMs });
    return { uid: this.uid, namespace, name, status, ...(jobId !== undefined && { jobId }) };
  }

  /** `describe` sees the facts as they are when its turn comes. */
  change(describe: (facts: PodFacts) => Change | undefined, { sync = false } = {}): Promise<void> {
    return this.ledger.writes.run(this.uid, async () => {
      const change = describe(this.#facts);
      if (change) await this.#store(change, sync);
    });
  }

  replaceInput(input: PodInput): Promise<void> {
    return this.ledger.writes.run(this.uid, async () => {
      const digest = digestOf(input);
      if (this.#facts.final || digest === this.#facts.digest) return;
      await this.ledger.store.writeInput(this.uid, input);
      this.#pod = input.pod;
      await this.#store({ digest, revision: this.#facts.revision + 1 }, true);
    });
  }

  async readInput(): Promise<PodInput> {
    const input = await this.ledger.store.readInput(this.uid);
    if (!input) throw new Error("the pod's definition is no longer stored");
    return input;
  }

  async dropSecrets(): Promise<void> {
    await this.ledger.store.removeInput(this.uid);
    this.#pod = undefined;
  }

  async absorb({ events, version: _, ...report }: JobReport): Promise<void> {
    const known = this.#facts.report;
    // The job's attribute comes without messages or events, so the file of the same number is still news.
    const isFuller = report.sequence === known?.sequence && report.eventCount > known.eventCount;
    if (report.sequence <= (known?.sequence ?? 0) && !isFuller) return;
    const lastLiveStatus = isTerminal(report.status) && !isTerminal(known?.status) ? known?.status : undefined;
    const fresh = events.slice(Math.max(0, events.length - (report.eventCount - (known?.eventCount ?? 0))));
    for (const event of fresh) this.ledger.board.announce({ ...event, uid: this.uid });
    await this.change(() => ({ report, ...(lastLiveStatus && { lastLiveStatus }) }));
  }

  showWaiting(wait: Wait): void {
    this.#wait = wait;
    this.#publish();
  }

  announce(event: Announcement, containerName?: string): void {
    const declared = this.#pod && containersOf(this.#pod).find(({ container }) => container.name === containerName);
    const fieldPath = declared && fieldPathOf({ name: declared.container.name, role: declared.role });
    this.ledger.board.announce({ ...event, ...(fieldPath && { fieldPath }), uid: this.uid, atMs: Date.now() });
  }

  /** With the runner's own final status. */
  finish(final: PodStatus): Promise<void> {
    return this.change(() => ({ final, endedByRunner: true }), { sync: true });
  }

  cutShort(why: Explanation): Promise<void> {
    const deleted = this.#facts.deletion !== undefined;
    const last = this.#facts.report?.status ?? this.report.status;
    return this.change(() => ({ final: cutShort(this.pod, last, { ...why, deleted }, Date.now()) }), { sync: true });
  }

  async #store(change: Change, sync: boolean): Promise<void> {
    const facts = { ...this.#facts, ...change };
    await this.ledger.store.append(this.uid, [change], { snapshot: facts, sync });
    this.#facts = facts;
    this.#publish();
  }

  #publish(): void {
    this.ledger.board.publish(this.report);
  }
}
