import { randomBytes } from "node:crypto";
import { messageOf } from "@podferry/core";
import { type Offer, parsePoolReport, type Room } from "@podferry/job-runner/protocol";
import { WorkQueue } from "@podferry/provider-kit";
import { backoffMs } from "@podferry/system/backoff";
import type { Explanation } from "../allocation/ending.ts";
import { parsePoolJobId, poolJobId } from "../allocation/ids.ts";
import { livePods } from "../allocation/state.ts";
import type { Pool } from "../config.ts";
import type { AllocationDriver } from "../driver/allocation-driver.ts";
import type { Site } from "../driver/site.ts";
import { poolNamed } from "../request/plan-pool.ts";
import type { Job, JobState } from "../schedulers/scheduler.ts";
import { decidePool } from "./decide-pool.ts";
import { PoolJob } from "./pool-job.ts";
import { type Demand, demandOf, isWaiting } from "./pooled-pod.ts";

/** A job can run this many more pods while podferry is away. */
const MOST_OFFERS = 500;
/** After so many jobs in a row that could not begin, their pods fail as they would in jobs of their own. */
const MOST_FAILURES = 3;
const BEGAN_BADLY = ["JobExited", "JobLaunchFailed", "JobHeld", undefined];

interface Member {
  /** Null if its pool cannot run it any more. */
  demand?: Demand | null;
  /** The id of the job that has claimed it. */
  jobId?: string;
}

/** Of the submits for one key. */
interface Trouble {
  readonly count: number;
  readonly failures: number;
  readonly untilMs: number;
  readonly message: string;
}

/** Keeps the jobs of a site's pools in step with their pods. Level-triggered: any change only says "decide again". */
export class Pools {
  readonly #members = new Map<AllocationDriver, Member>();
  readonly #jobs = new Map<string, PoolJob>();
  readonly #troubles = new Map<string, Trouble>();
  /** By key. */
  readonly #namespaces = new Map<string, string>();
  readonly #work: WorkQueue<PoolJob | "decide">;
  #hasQueried = false;

  constructor(private readonly site: Site) {
    this.#work = new WorkQueue({
      concurrency: Number.POSITIVE_INFINITY,
      work: (item) => (item === "decide" ? this.#decide() : this.#sync(item)),
      onError: (_, error) => site.context.log.debug({ cause: messageOf(error) }, "a pool's step will be tried again"),
    });
  }

  /** Call it at each change of a pod that is in a pool. */
  notice(driver: AllocationDriver): void {
    if (livePods(driver.state).length === 0) this.#members.delete(driver);
    else if (!this.#members.has(driver)) this.#members.set(driver, {});
    this.#work.add("decide");
  }

  claimedBy(driver: AllocationDriver, jobId: string | undefined): void {
    const member = this.#members.get(driver);
    if (member) member.jobId = jobId;
  }

  /** Whether this job and its directory may still be needed. */
  owns(id: string): boolean {
    return this.#jobs.has(id) || (!this.#hasQueried && parsePoolJobId(id) !== undefined);
  }

  /** For a pod that no job has claimed. */
  waitOf(driver: AllocationDriver): JobState {
    const key = this.#members.get(driver)?.demand?.key ?? "";
    const jobs = [...this.#jobs.values()].filter((job) => job.key === key && !job.hasEnded);
    const queued = jobs.find(({ isQueued }) => isQueued)?.state;
    if (queued?.phase === "queued") return queued;
    return { phase: "queued", reason: this.#troubles.get(key)?.message ?? "no job of the pool has room for it yet" };
  }

  /** By namespace, the size of each job that runs. */
  allocated(): { readonly namespace: string; readonly room: Room }[] {
    return [...this.#jobs.values()].flatMap(({ isQueued, hasEnded, poolName, key }) => {
      const [room, namespace] = [poolNamed(this.site.config, poolName), this.#namespaces.get(key)];
      return room && namespace && !isQueued && !hasEnded ? { namespace, room } : [];
    });
  }

  onReport(id: string, text: string): void {
    const job = this.#jobs.get(id);
    if (!job) return;
    job.onReported(parsePoolReport(text));
    this.#troubles.delete(job.key);
    this.#work.add("decide");
  }

  async onQueried(listed: readonly Job[], beganMs: number): Promise<void> {
    const ours = new Map(listed.flatMap((job) => (parsePoolJobId(job.allocationId) ? [[job.allocationId, job]] : [])));
    for (const [id, { state }] of ours) {
      const { pool = "", key = "" } = parsePoolJobId(id) ?? {};
      const mayHavePods = state.phase !== "ended" || state.stopping || !this.#hasQueried;
      if (!this.#jobs.has(id) && mayHavePods) this.#jobs.set(id, new PoolJob(this.site, id, pool, key));
    }
    for (const job of this.#jobs.values()) job.onQueried(ours.get(job.id), beganMs);
    const started = [...this.#jobs.values()].filter((job) => !job.isQueued || job.isGone);
    try {
      const read = async ({ id }: PoolJob): Promise<void> => {
        const text = (await this.site.readReports({ uid: id })).get(id);
        if (text !== undefined) this.onReport(id, text);
      };
      await Promise.all(started.map(read));
      for (const job of started) if (job.isGone && this.#heldBy(job).length === 0) await this.#drop(job);
    } catch (error) {
      this.site.context.log.debug({ cause: messageOf(error) }, "cannot read the reports of pools' jobs");
    }
    this.#hasQueried = true;
    if (this.#members.size + this.#jobs.size > 0) this.#work.add("decide");
  }

  /** With `isForGood`, as at the end of a `podferry run`, no later pod will come for the idle jobs. */
  async close(isForGood: boolean): Promise<void> {
    const stopping = this.#work.stop();
    if (!isForGood || this.#members.size > 0) return;
    await stopping;
    const remove = async ({ id }: PoolJob): Promise<void> => {
      await this.site.scheduler.cancelByTag(id);
      await (await this.site.agent.link()).call("remove", id);
    };
    await Promise.allSettled([...this.#jobs.values()].map(remove));
  }

  #heldBy({ jobId }: PoolJob): AllocationDriver[] {
    const holds = ([{ state }, member]: [AllocationDriver, Member]): boolean =>
      (state.pods[0]?.report?.job?.id ?? member.jobId) === jobId;
    return jobId === undefined ? [] : [...this.#members].filter(holds).map(([driver]) => driver);
  }

  async #decide(): Promise<void> {
    const { runnerPath } = await this.site.provision();
    const waiting = new Map<string, Map<string, Demand[]>>();
    for (const [driver, member] of this.#members) {
      const { pool = "" } = driver.state;
      const [pod] = livePods(driver.state);
      if (pod && member.demand === undefined) {
        member.demand = demandOf(this.site, pool, pod, runnerPath) ?? null;
        if (member.demand) this.#namespaces.set(member.demand.key, pod.namespace);
      }
      if (!isWaiting(driver.state)) continue;
      if (!member.demand) {
        this.#fail(driver, { reason: "JobRejected", message: `the config's pool ${pool} can no longer run the pod` });
        continue;
      }
      const byKey = waiting.get(pool) ?? new Map<string, Demand[]>();
      const demands = byKey.get(member.demand.key) ?? [];
      waiting.set(pool, byKey.set(member.demand.key, demands));
      if (demands.length < MOST_OFFERS) demands.push(member.demand);
    }
    // Until then, jobs from before a restart are not known.
    if (!this.#hasQueried) return;
    for (const [name, pool] of Object.entries(this.site.config.pools))
      this.#decideFor(name, pool, waiting.get(name) ?? new Map());
    for (const job of this.#jobs.values()) this.#work.add(job);
  }

  #decideFor(name: string, pool: Pool, demands: ReadonlyMap<string, readonly Demand[]>): void {
    const nowMs = Date.now();
    const offersOf = (key: string): Offer[] => demands.get(key)?.map(({ offer }) => offer) ?? [];
    const jobs = [...this.#jobs.values()].filter((job) => job.poolName === name && !job.hasEnded);
    const views = jobs.map((job) => {
      const held = this.#heldBy(job);
      job.isStuck = held.length > 0 && held.every(({ state }) => state.isCancelled);
      return {
        ...{ id: job.id, key: job.key, isQueued: job.isQueued, neededAtMs: job.neededAtMs },
        isClosing: job.isRetired || job.report?.phase === "closed",
        endsAtMs: job.report?.endsAtMs,
        held: held.flatMap((driver) => this.#members.get(driver)?.demand?.offer ?? []),
      };
    });
    const waiting = new Map([...demands.keys()].map((key) => [key, offersOf(key)]));
    const { submit, retire, needed } = decidePool(pool, views, waiting, nowMs);
    for (const job of jobs) {
      job.offers = offersOf(job.key);
      job.isRetired ||= retire.includes(job.id);
      if (needed.has(job.id)) job.neededAtMs = nowMs;
    }
    if (submit === undefined || jobs.some(({ request }) => request)) return;
    const waitMs = (this.#troubles.get(submit)?.untilMs ?? 0) - nowMs;
    if (waitMs > 0) this.#work.addAfter("decide", waitMs);
    else {
      const job = new PoolJob(this.site, poolJobId(name, submit, randomBytes(4).toString("hex")), name, submit);
      job.request = demands.get(submit)?.[0]?.request;
      job.offers = offersOf(submit);
      this.#jobs.set(job.id, job);
    }
  }

  async #sync(job: PoolJob): Promise<void> {
    const pool = poolNamed(this.site.config, job.poolName);
    if (!pool || !job.request) return job.sync(pool);
    const outcome = await job.submit(pool, job.request);
    if (outcome?.outcome === "retry" || outcome?.outcome === "invalid") {
      this.#forget(job);
      this.#noteTrouble(job.key, outcome.message, 0);
      if (outcome.outcome === "invalid") this.#failAll(job.key, { reason: "JobRejected", message: outcome.message });
    }
    this.#work.add("decide");
  }

  async #drop(job: PoolJob): Promise<void> {
    const reason = job.state?.phase === "ended" ? job.state.reason : undefined;
    if (!job.report && !job.isRetired && job.wasSeenAlive && BEGAN_BADLY.includes(reason)) {
      const { failures, message } = this.#noteTrouble(job.key, await job.failure(), 1);
      if (failures >= MOST_FAILURES) this.#failAll(job.key, { reason: "JobLaunchFailed", message });
    }
    this.#forget(job);
  }

  #forget({ id }: PoolJob): void {
    this.#jobs.delete(id);
    this.site.disown(id);
  }

  #noteTrouble(key: string, message: string, failures: number): Trouble {
    const before = this.#troubles.get(key) ?? { count: 0, failures: 0 };
    const count = before.count + 1;
    const untilMs =
      Date.now() + backoffMs(count, { initialMs: 1000, maxMs: this.site.config.queryIntervalSeconds * 1000 });
    const trouble = { count, failures: before.failures + failures, untilMs, message };
    this.#troubles.set(key, trouble);
    return trouble;
  }

  /** Unless another job of theirs runs, and will come to them. */
  #failAll(key: string, why: Explanation): void {
    if ([...this.#jobs.values()].some((job) => job.key === key && job.report?.phase === "open" && !job.hasEnded))
      return;
    for (const [driver, { demand }] of this.#members)
      if (demand?.key === key && isWaiting(driver.state)) this.#fail(driver, why);
  }

  #fail(driver: AllocationDriver, why: Explanation): void {
    driver.observe({ type: "cancelled", uid: driver.state.id, why });
  }
}
