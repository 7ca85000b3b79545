import { setTimeout as sleep } from "node:timers/promises";
import type { Pod } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { unlessAbsent } from "@podferry/testkit/cluster";
import { waitUntil } from "@podferry/testkit/eventually";
import type { TestNode } from "@podferry/testkit/test-node";
import type { Dice } from "./dice.ts";
import type { Interruption, Site } from "./sites/site.ts";
import { isInterrupted, startViolations, statusViolations } from "./verdict.ts";
import { type Workload, workloadOf } from "./workloads.ts";

const MAX_IN_FLIGHT = 10;
const GANG_SIZE = 2;
/** A pod that has not ended after this long without a fault is stuck. */
const STUCK_MS = 180_000;

interface Tracked {
  readonly workload: Workload;
  readonly uid: string;
  /** By the harness, just after it was created. */
  readonly isDeleted: boolean;
  readonly faults: Set<string>;
  /** Shared by the pods of one gang. */
  readonly gang?: string;
  /** As it was when it had ended, or was given up. */
  last?: Pod;
}

/** Creates pods, keeps how each ended, and judges them. */
export class Traffic {
  private readonly created: Tracked[] = [];
  private readonly inFlight = new Map<string, Tracked>();

  constructor(
    private readonly node: TestNode,
    private readonly dice: Dice,
    private readonly site: Site,
    private readonly tag: string,
  ) {}

  get uids(): string[] {
    return this.created.map(({ uid }) => uid);
  }

  async create(): Promise<void> {
    const { sharing } = this.site;
    const way = sharing && this.dice.pick(sharing);
    const gang = way === "gang" ? `gang-${this.created.length}` : undefined;
    for (let left = gang ? GANG_SIZE : 1; left > 0; left--) {
      const pod = await this.submit(false, gang);
      this.inFlight.set(pod.workload.name, pod);
    }
  }

  async createAndDelete(): Promise<void> {
    const { name } = (await this.submit(true)).workload;
    await sleep(this.dice.below(400));
    await this.remove(name, this.dice.below(2));
  }

  /** A shared job is known by the id that podferry showed, and that it was interrupted by the scheduler's word. */
  wasIn({ job, jobId }: Interruption, uid: string): boolean {
    const { last, gang, isDeleted } = this.created.find((pod) => pod.uid === uid) ?? {};
    if (job.includes(uid)) return true;
    if (gang) return this.created.some((other) => other.gang === gang && job.includes(other.uid));
    const shown = last?.metadata.annotations?.["podferry.io/job-id"];
    // A pod that was deleted at once, or whose job ended before its first report, shows none.
    return (
      job.includes("pool.") &&
      (shown === jobId || (shown === undefined && (isDeleted || last?.status?.reason !== undefined)))
    );
  }

  /** Waits until podferry has seen each pod. It can answer for no other. */
  async untilTakenUp(): Promise<void> {
    // One that it never takes up is reported as stuck.
    await waitUntil("pods to be taken up", async () => (await this.unseen()).length === 0).catch(() => {});
  }

  /** For when podferry has been killed. On a loaded machine its next start outlasts the campaign's eviction time. */
  async tolerateOutageIfUnseen(): Promise<void> {
    for (const { metadata, spec } of await this.unseen()) {
      const tolerations = spec.tolerations?.map((it) => ({ ...it, tolerationSeconds: undefined }));
      await this.node.cluster.api("PATCH", this.node.path(`pods/${metadata.name}`), { spec: { tolerations } });
    }
  }

  /** For reports: which faults a pod was under way in. */
  noteFault(name: string): void {
    for (const pod of this.inFlight.values()) pod.faults.add(name);
  }

  /** Waits, with no fault in force, until there is room for more pods. */
  makeRoom(): Promise<void> {
    return this.drainTo(MAX_IN_FLIGHT - 2);
  }

  /** Waits for every pod to end and go, and returns those that do not. */
  async finish(): Promise<string[]> {
    await this.drainTo(0);
    const remaining = async (): Promise<string[]> => (await this.node.listPods()).map(({ metadata }) => metadata.name);
    await waitUntil("deleted pods to go", async () => (await remaining()).length === 0, STUCK_MS).catch(() => {});
    return (await remaining()).map((name) => `${name} is stuck in deletion`);
  }

  /** Call it last: a second run of a container could come at any time. */
  judge(interruptions: readonly Interruption[]): { violations: string[]; interrupted: number } {
    const { ledgerDir } = this.site;
    let interrupted = 0;
    const violations = this.created.flatMap(({ workload, uid, isDeleted, faults, last }) => {
      const isExcused =
        interruptions.some(
          (it) => this.wasIn(it, uid) && isInterrupted(workload, last?.status, it.reason, ledgerDir),
        ) ||
        (this.hasFailedPartner(uid) && isInterrupted(workload, last?.status, "GangMemberFailed", ledgerDir));
      if (isExcused) interrupted++;
      const wrongStatus = isDeleted || isExcused ? [] : statusViolations(workload, last?.status);
      const isEvicted = !isDeleted && (last === undefined || last.metadata.deletionTimestamp !== undefined);
      const own = isEvicted ? [`${workload.name} was deleted, and not by its owner`] : wrongStatus;
      const mayRunLess = isDeleted || isExcused || own.length > 0;
      return [...own, ...startViolations(workload, ledgerDir, mayRunLess)].map(
        (violation) => `${violation} (${uid}; it met: ${[...faults].join(", ")})`,
      );
    });
    return { violations, interrupted };
  }

  private async unseen(): Promise<Pod[]> {
    return (await this.node.listPods()).filter(
      ({ metadata, status }) => this.inFlight.has(metadata.name) && !status?.startTime && !isTerminal(status),
    );
  }

  /** One that failed for a reason of its own, which is judged with that pod. */
  private hasFailedPartner(uid: string): boolean {
    const { gang } = this.created.find((pod) => pod.uid === uid) ?? {};
    return this.created.some(
      ({ last, ...other }) =>
        gang !== undefined &&
        other.gang === gang &&
        last?.status?.phase === "Failed" &&
        last.status.reason !== "GangMemberFailed",
    );
  }

  private async submit(isDeleted: boolean, gang?: string): Promise<Tracked> {
    const workload = workloadOf(`pod-${this.created.length}`, this.dice, this.site.ledgerDir, this.tag);
    const marks = gang ? { gang, "gang-size": String(GANG_SIZE) } : this.site.sharing ? { pool: "small" } : {};
    const annotations = Object.fromEntries(
      Object.entries(marks).map(([key, value]) => [`batch.podferry.io/${key}`, value]),
    );
    // Kubernetes would rightly evict a pod that podferry has never seen, within the campaign's few seconds.
    const spec = { ...workload.spec, ...(!this.node.daemon.running && { tolerations: [{ operator: "Exists" }] }) };
    // The API server may have only just come back.
    const create = async (): Promise<Pod> =>
      (await this.node.getPod(workload.name)) ?? this.node.createPod(workload.name, spec, { annotations });
    const { uid } = (await waitUntil(`${workload.name} to be created`, create)).metadata;
    const pod = { workload, uid, isDeleted, gang, faults: new Set<string>() };
    this.created.push(pod);
    return pod;
  }

  private async remove(name: string, gracePeriodSeconds?: number): Promise<void> {
    await this.node.cluster.api("DELETE", this.node.path(`pods/${name}`), { gracePeriodSeconds }).catch(unlessAbsent);
  }

  private async drainTo(count: number): Promise<void> {
    const collectEnded = async (overdue: boolean): Promise<boolean> => {
      const pods = await this.node.listPods();
      for (const [name, tracked] of this.inFlight) {
        const pod = pods.find(({ metadata }) => metadata.name === name);
        if (pod && !isTerminal(pod.status) && !overdue) continue;
        this.inFlight.delete(name);
        tracked.last = pod;
        await this.remove(name);
      }
      return this.inFlight.size <= count;
    };
    await waitUntil("pods to end", () => collectEnded(false), STUCK_MS).catch(() => collectEnded(true));
  }
}
