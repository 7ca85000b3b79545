import { setTimeout as sleep } from "node:timers/promises";
import type { Pod, PodStatus } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { unlessAbsent } from "@podferry/testkit/cluster";
import { waitUntil } from "@podferry/testkit/eventually";
import type { TestNode } from "@podferry/testkit/test-node";
import type { Dice } from "./dice.ts";
import type { Site } from "./sites/site.ts";
import { afterLostOutcome, startViolations, statusViolations } from "./verdict.ts";
import { type Workload, workloadOf } from "./workloads.ts";

const MAX_IN_FLIGHT = 10;
/** A pod that has not ended after this long without a fault is stuck. */
const STUCK_MS = 180_000;

/** Creates pods, and judges each when it ends. */
export class Traffic {
  readonly uids: string[] = [];
  lostOutcomes = 0;
  private readonly violations: string[] = [];
  private readonly created = new Map<string, { readonly workload: Workload; readonly interrupted: boolean }>();
  private readonly inFlight = new Map<string, Workload>();
  private readonly exposed = new Set<string>();

  constructor(
    private readonly node: TestNode,
    private readonly dice: Dice,
    private readonly site: Site,
    private readonly tag: string,
  ) {}

  async create(): Promise<void> {
    const workload = await this.submit(false);
    this.inFlight.set(workload.name, workload);
  }

  async createAndDelete(): Promise<void> {
    const { name } = await this.submit(true);
    await sleep(this.dice.below(400));
    await this.remove(name, this.dice.below(2));
  }

  /** The pods that are under way have met the fault in which the service can lose outcomes. */
  expose(): void {
    for (const name of this.inFlight.keys()) this.exposed.add(name);
  }

  /** Waits, with no fault in force, until there is room for more pods. */
  makeRoom(): Promise<void> {
    return this.drainTo(MAX_IN_FLIGHT - 2);
  }

  /** Waits for every pod to end and go, and returns all that went wrong. */
  async finish(): Promise<string[]> {
    await this.drainTo(0);
    const remaining = async (): Promise<string[]> => (await this.node.listPods()).map(({ metadata }) => metadata.name);
    await waitUntil("deleted pods to go", async () => (await remaining()).length === 0, STUCK_MS).catch(() => {});
    return [...this.violations, ...(await remaining()).map((name) => `${name} is stuck in deletion`)];
  }

  /** Call it last: a second run of a container could come at any time. */
  startViolations(): string[] {
    return [...this.created.values()].flatMap(({ workload, interrupted }) =>
      startViolations(workload, this.site.ledgerDir, interrupted),
    );
  }

  private async submit(deleted: boolean): Promise<Workload> {
    const workload = workloadOf(`pod-${this.created.size}`, this.dice, this.site.ledgerDir, this.tag);
    this.created.set(workload.name, { workload, interrupted: deleted });
    // The API server may have only just come back.
    const create = async (): Promise<Pod> =>
      (await this.node.getPod(workload.name)) ?? this.node.createPod(workload.name, workload.spec);
    this.uids.push((await waitUntil(`${workload.name} to be created`, create)).metadata.uid);
    return workload;
  }

  private async remove(name: string, gracePeriodSeconds?: number): Promise<void> {
    await this.node.cluster.api("DELETE", this.node.path(`pods/${name}`), { gracePeriodSeconds }).catch(unlessAbsent);
  }

  private judge(workload: Workload, status: PodStatus | undefined): void {
    const violations = statusViolations(workload, status);
    const lost = violations.length > 0 && this.exposed.has(workload.name) && afterLostOutcome(workload, status);
    if (lost) {
      this.lostOutcomes++;
      this.created.set(workload.name, { workload: lost, interrupted: true });
    } else {
      this.violations.push(...violations);
    }
  }

  private async drainTo(count: number): Promise<void> {
    const judgeEnded = async (overdue: boolean): Promise<boolean> => {
      const pods = await this.node.listPods();
      for (const [name, workload] of this.inFlight) {
        const pod = pods.find(({ metadata }) => metadata.name === name);
        if (pod && !isTerminal(pod.status) && !overdue) continue;
        this.inFlight.delete(name);
        this.judge(workload, pod?.status);
        await this.remove(name);
      }
      return this.inFlight.size <= count;
    };
    await waitUntil("pods to end", () => judgeEnded(false), STUCK_MS).catch(() => judgeEnded(true));
  }
}
