import {
  type Capabilities,
  type CreateResult,
  messageOf,
  type Pod,
  type PodInput,
  ProviderError,
  SetupError,
} from "@podferry/core";
import { admit } from "@podferry/core/admission";
import { unsupportedField } from "@podferry/core/lifecycle";
import { type AgentApi, parseReport, type ReportFile } from "@podferry/job-runner/protocol";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import type { Link } from "@podferry/transport/link";
import { planJob } from "../request/plan-job.ts";
import { BatchPod } from "./batch-pod.ts";
import { digestOf, essenceOf } from "./desired-state.ts";
import { graceOf } from "./job-script.ts";
import type { PodFacts } from "./pod-facts.ts";
import { type Ledger, PodRecord } from "./pod-record.ts";
import type { Site } from "./site.ts";

const REPORTS_A_CALL = 1000;

export async function loadRecords(ledger: Ledger): Promise<PodRecord[]> {
  const { store } = ledger;
  const records: PodRecord[] = [];
  for (const { uid, entries } of await store.load()) {
    const input = await store.readInput(uid);
    if (input || entries.some(({ final }) => final)) records.push(new PodRecord(ledger, uid, entries, input?.pod));
    else if (entries.length === 1 && !entries[0]?.submitBegan) await store.discard(uid);
    else
      throw new SetupError(
        `${store.dirOf(uid)} has lost the pod's definition`,
        "restore it, or remove that directory to give the pod up",
      );
  }
  return records.sort((a, b) => a.facts.startedAtMs - b.facts.startedAtMs);
}

/** The pods of one state directory. Calls for one UID take turns. */
export class BatchPods {
  readonly byUid = new Map<string, BatchPod>();
  readonly #turns = new KeyedQueue();
  #isClosed = false;

  constructor(
    private readonly site: Site,
    private readonly ledger: Ledger,
    private readonly capabilities: (pod: Pod) => Capabilities,
  ) {}

  get mayBeSubmitting(): boolean {
    return [...this.byUid.values()].some(
      ({ record: { facts } }) => facts.submitBegan && facts.jobId === undefined && !facts.final,
    );
  }

  add(record: PodRecord): void {
    const pod = new BatchPod(this.site, record);
    this.byUid.set(record.uid, pod);
    pod.wake();
  }

  create(given: PodInput): Promise<CreateResult> {
    const { site, ledger } = this;
    const { uid, namespace, name } = given.pod.metadata;
    return this.#inTurn(uid, async (known) => {
      if (known) return { outcome: "accepted" };
      if (await ledger.store.hasTombstone(uid)) return { outcome: "deleted" };
      // Whether that can be honoured depends on the site.
      if (given.pod.spec.securityContext?.fsGroup !== undefined) await site.provision().catch(() => {});
      const verdicts = [
        admit(given.pod, this.capabilities(given.pod), site.context.settings),
        planJob(given.pod, site.config, site.scheduler.name),
      ];
      const refusals = verdicts.flatMap((verdict) => verdict.refusals);
      if (refusals.length > 0) return { outcome: "refused", refusals };
      const input = essenceOf(given);
      const startedAtMs = Date.parse(given.pod.status?.startTime ?? "") || Date.now();
      const facts: PodFacts = { namespace, name, startedAtMs, revision: 1, digest: digestOf(input) };
      await ledger.store.create(uid, input, [facts]);
      const record = new PodRecord(ledger, uid, [facts], input.pod);
      for (const finding of verdicts.flatMap(({ warnings }) => warnings)) record.announce(unsupportedField(finding));
      this.add(record);
      return { outcome: "accepted" };
    });
  }

  update(input: PodInput): Promise<void> {
    return this.#inTurn(input.pod.metadata.uid, async (pod) => {
      await pod?.record.replaceInput(essenceOf(input));
      pod?.wake();
    });
  }

  delete(uid: string, asked: number | undefined): Promise<void> {
    return this.#inTurn(uid, async (pod) => {
      if (!pod) return this.ledger.store.addTombstone(uid);
      const { record } = pod;
      const shorten = ({ final, deletion, revision }: PodFacts): Partial<PodFacts> | undefined => {
        if (final) return undefined;
        const gracePeriodSeconds = asked ?? record.pod.metadata.deletionGracePeriodSeconds ?? graceOf(record.pod);
        if (deletion && deletion.gracePeriodSeconds <= gracePeriodSeconds) return undefined;
        return { deletion: { atMs: Date.now(), gracePeriodSeconds }, revision: revision + 1 };
      };
      await record.change(shorten, { sync: true });
      pod.wake();
    });
  }

  forget(uid: string): Promise<void> {
    return this.#inTurn(uid, async (pod) => {
      if (!pod) return;
      if (!pod.record.facts.final) throw new ProviderError("bad-request", `pod ${uid} has not ended; delete it first`);
      await pod.removeFromSite();
      await pod.close();
      await this.ledger.store.remove(uid);
      this.byUid.delete(uid);
      this.ledger.board.forget(uid);
    });
  }

  isLive(uid: string): boolean {
    const pod = this.byUid.get(uid);
    return pod !== undefined && !pod.record.facts.final;
  }

  receive({ uid, text }: ReportFile): void {
    try {
      if (this.isLive(uid)) this.byUid.get(uid)?.receive(parseReport(text));
    } catch (error) {
      this.site.context.log.warn({ uid, cause: messageOf(error) }, "cannot read a job's status");
    }
  }

  /** After a time without the agent: reads the reports that were missed, and removes the directories of no pod. */
  async catchUp(link: Link<AgentApi>): Promise<void> {
    const present = await link.call("list", null);
    const live = present.filter((uid) => this.isLive(uid));
    for (let at = 0; at < live.length; at += REPORTS_A_CALL) {
      for (const file of await link.call("reports", live.slice(at, at + REPORTS_A_CALL))) this.receive(file);
    }
    for (const uid of present.filter((candidate) => !this.byUid.has(candidate))) {
      this.#inTurn(uid, async (pod) => pod ?? link.call("remove", uid)).catch((error) => {
        this.site.context.log.warn({ uid, cause: messageOf(error) }, "cannot remove an orphan's directory");
      });
    }
    for (const pod of this.byUid.values()) pod.wake();
  }

  /** Steps that wait for the site end when `hangUp` has been called. */
  async close(hangUp: () => Promise<void>): Promise<void> {
    this.#isClosed = true;
    const closing = [...this.byUid.values()].map((pod) => pod.close());
    await hangUp();
    await Promise.all([...closing, this.#turns.idle()]);
    // A create that was under way has added its pod by now.
    await Promise.all([...this.byUid.values()].map((pod) => pod.close()));
    await this.ledger.writes.idle();
  }

  async #inTurn<T>(uid: string, work: (pod: BatchPod | undefined) => Promise<T>): Promise<T> {
    if (this.#isClosed) throw new ProviderError("unavailable", "podferry is shutting down");
    return this.#turns.run(uid, () => work(this.byUid.get(uid)));
  }
}
