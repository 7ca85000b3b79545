import { messageOf } from "@podferry/core";
import {
  FORMAT_VERSION,
  OFFERS_FILE,
  type Offer,
  type PoolOffers,
  type PoolReport,
} from "@podferry/job-runner/protocol";
import type { Pool } from "../config.ts";
import { describePoolJob } from "../driver/job-script.ts";
import { answerOf } from "../driver/perform.ts";
import type { Site } from "../driver/site.ts";
import { programsOf } from "../provision/provisioned.ts";
import type { JobRequest } from "../request/job-request.ts";
import { JOB_STDERR, type Job, type SubmitOutcome } from "../schedulers/scheduler.ts";

/** A second job beside one that appears late only idles, so the wait for that is short. */
const UNCONFIRMED_MS = 30_000;

/** What podferry knows of one job of a pool. None of it is stored: the scheduler's list has it all. */
export class PoolJob {
  /** Set until the submit has been answered. */
  request: JobRequest | undefined;
  jobId: string | undefined;
  state: Job["state"] | undefined;
  report: PoolReport | undefined;
  isRetired = false;
  /** It holds only pods whose deletion it has not answered. */
  isStuck = false;
  /** False for one that had ended before podferry started, and whose report may have gone with its directory. */
  wasSeenAlive = false;
  neededAtMs = Date.now();
  /** Nothing until the pool's pods have been looked at. */
  offers: readonly Offer[] | undefined;
  #submittedAtMs = 0;
  #misses = 0;
  #sent: { readonly uids: ReadonlySet<string>; readonly isRetired: boolean } | undefined;
  #isCancelled = false;

  constructor(
    private readonly site: Site,
    readonly id: string,
    readonly poolName: string,
    readonly key: string,
  ) {}

  get isQueued(): boolean {
    return !this.report && (this.state?.phase ?? "queued") === "queued";
  }

  /** It runs no pod now, and never will. */
  get hasEnded(): boolean {
    return this.isGone || this.report?.phase === "ended" || this.state?.phase === "ended";
  }

  /** A query can miss a job once. */
  get isGone(): boolean {
    return this.#misses >= 2 || (this.state?.phase === "ended" && !this.state.stopping);
  }

  /** `job` is missing if the query that began then did not list it. */
  onQueried(job: Job | undefined, beganMs: number): void {
    const dueMs = this.#submittedAtMs + (this.jobId === undefined ? UNCONFIRMED_MS : 0);
    this.#misses = job ? 0 : this.#misses + Number(!this.request && beganMs > dueMs);
    this.jobId ??= job?.id;
    this.wasSeenAlive ||= job !== undefined && job.state.phase !== "ended";
    this.state = job?.state ?? this.state;
    // That makes up for a purge, and for a write that landed late.
    this.#sent = undefined;
  }

  onReported(report: PoolReport): void {
    if (report.sequence > (this.report?.sequence ?? 0)) this.report = report;
  }

  /** Safe to repeat: the site answers with the outcome of the first attempt. */
  async submit(pool: Pool, request: JobRequest): Promise<SubmitOutcome | undefined> {
    const { site, id } = this;
    const [link, provisioned] = await Promise.all([site.agent.link(), site.provision(), site.scheduler.prepare()]);
    const { files, command } = site.scheduler.render(describePoolJob(site, provisioned, id, request));
    const contents = { files: { ...files, [OFFERS_FILE]: this.#text(pool) }, programs: programsOf(provisioned) };
    const { outcome } = answerOf(
      site,
      await link.call("submit", { id, pods: [], command, afterAttempt: 0, ...contents }),
    );
    this.request = undefined;
    this.#submittedAtMs = Date.now();
    this.wasSeenAlive = outcome?.outcome === "accepted";
    if (outcome?.outcome === "accepted") this.jobId = outcome.id;
    return outcome;
  }

  /** Brings the site up to date. `pool` is missing if the config no longer has it: the job then ends once it is idle. */
  async sync(pool: Pool | undefined): Promise<void> {
    const { site, id, jobId, isRetired, offers } = this;
    if (this.hasEnded) return;
    if (this.isStuck && jobId !== undefined) await site.cancel(jobId);
    // A pod that has been taken may stay in the list, since its claim turns a second runner away.
    const isNews = this.#sent?.isRetired !== isRetired || offers?.some(({ uid }) => !this.#sent?.uids.has(uid));
    if (pool && offers && isNews) {
      const programs = this.#sent ? [] : programsOf(await site.provision());
      const text = this.#text(pool, offers, isRetired);
      await (await site.agent.link()).call("offer", { id, text, programs });
      this.#sent = { uids: new Set(offers.map(({ uid }) => uid)), isRetired };
    }
    if ((isRetired || !pool) && this.isQueued && jobId !== undefined && !this.#isCancelled) {
      await site.scheduler.cancelQueued(jobId);
      this.#isCancelled = true;
      site.queryNow();
    }
  }

  /** Why it ended without a report. */
  async failure(): Promise<string> {
    const link = await this.site.agent.link();
    const stderr = await link.call("tail", { id: this.id, file: JOB_STDERR }).catch(messageOf);
    const account = this.state?.phase === "ended" ? this.state.message : `job ${this.jobId ?? this.id} has vanished`;
    return stderr.trim() ? `${account}; its last output: ${stderr.trim()}` : account;
  }

  #text(pool: Pool, offers = this.offers ?? [], isRetired = this.isRetired): string {
    const { cpus, memoryMiB, gpus, timeLimitSeconds, idleSeconds } = pool;
    const shape = { cpus, memoryMiB, gpus, timeLimitSeconds, idleSeconds };
    return JSON.stringify({ version: FORMAT_VERSION, shape, offers, isRetired } satisfies PoolOffers);
  }
}
