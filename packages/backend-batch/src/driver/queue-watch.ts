import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@podferry/core";
import { parseNote } from "@podferry/job-runner/protocol";
import { isArrayPool, isGangId, pooledJobId } from "../allocation/ids.ts";
import { isOver, isSubmitted } from "../allocation/state.ts";
import { sweep } from "../allocation/sweep.ts";
import { findPooledJob, listingOf, readClaims } from "../pools/find-job.ts";
import type { Job } from "../schedulers/scheduler.ts";
import type { AllocationDriver } from "./allocation-driver.ts";
import type { WholeSite } from "./whole-site.ts";

/** Each allocation then reads its report again. Thousands at once would hold up every status meanwhile. */
const TOLD_AT_ONCE = 50;
const PAUSE_MS = 50;

interface QueueWatchOptions {
  /** Whether an allocation that the site does not have may yet be adopted. */
  readonly isAwaited: (id: string) => boolean;
  /** With the allocations whose job may still run. */
  readonly onSwept: (live: ReadonlySet<string>) => void;
}

/** One query a tick for all allocations. It finds the jobs that ended without a word, and those that nobody wants. */
export class QueueWatch {
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;
  #problem: string | undefined;
  #spared: ReadonlySet<string> = new Set();
  #isQuerying = false;

  constructor(
    private readonly site: WholeSite,
    private readonly options: QueueWatchOptions,
  ) {
    void this.#tick();
  }

  /** Unless a query is under way. */
  queryNow(): void {
    if (this.#isQuerying || this.#isClosed) return;
    clearTimeout(this.#timer);
    void this.#tick();
  }

  get problem(): string | undefined {
    return this.#problem;
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  async #tick(): Promise<void> {
    const { config, context } = this.site;
    this.#isQuerying = true;
    try {
      await this.#query();
      this.#problem = undefined;
    } catch (error) {
      const cause = messageOf(error);
      if (cause !== this.#problem && !this.#isClosed) context.log.warn({ cause }, "cannot query the scheduler");
      this.#problem = cause;
    }
    this.#isQuerying = false;
    if (!this.#isClosed) this.#timer = setTimeout(() => this.#tick(), config.queryIntervalSeconds * 1000);
  }

  async #query(): Promise<void> {
    const { scheduler, allocations, pools, arrays } = this.site;
    const { isAwaited, onSwept } = this.options;
    // Taken first: a job that is submitted, or claims a pod, during the query is not missing from it.
    const beganMs = Date.now();
    const watched = [...allocations.values()].filter(({ state }) => isSubmitted(state));
    const claims = await readClaims(this.site, watched);
    const jobs = await scheduler.query();
    const listing = listingOf(jobs);
    const vanished = new Map<AllocationDriver, string | undefined>();
    for (const [index, driver] of watched.entries()) {
      if (index > 0 && index % TOLD_AT_ONCE === 0) await sleep(PAUSE_MS);
      const { id, jobId, pool } = driver.state;
      const found =
        pool === undefined
          ? { jobId, job: jobId === undefined ? listing.byTag.get(id) : listing.byId.get(jobId) }
          : findPooledJob(isArrayPool(pool) ? arrays : pools, driver, claims.get(id), listing);
      if (found.job) this.#tell(driver, found.job);
      else if (!isOver(driver.state)) vanished.set(driver, found.jobId);
    }
    // The history only improves the reason, and many sites keep none.
    const ids = new Set([...vanished.values()].flatMap((id) => id ?? []));
    const past = listingOf(await scheduler.history([...ids]).catch(() => [])).byId;
    for (const [driver, jobId] of vanished) {
      const job = past.get(jobId ?? "");
      this.#tell(driver, job?.allocationId === driver.state.id || driver.state.pool !== undefined ? job : undefined);
    }
    await Promise.all([pools, arrays].map((shared) => shared.onQueried(jobs, beganMs)));
    const isWanted = (id: string): boolean => {
      const driver = allocations.get(id);
      if (driver && !isOver(driver.state)) return true;
      return pools.owns(id) || arrays.owns(id) || ((!driver || isGangId(id)) && isAwaited(id));
    };
    const { cancel, spared } = sweep(jobs, isWanted, this.#spared);
    this.#spared = spared;
    if (this.#isClosed) return;
    await scheduler.cancel(cancel);
    const live = jobs.filter(({ state }) => state.phase !== "ended" || state.stopping);
    onSwept(new Set(live.map(({ allocationId }) => allocationId)));
  }

  #tell(driver: AllocationDriver, job: Job | undefined): void {
    const { id: uid, pool } = driver.state;
    try {
      if (job?.note !== undefined) driver.observe({ type: "reported", uid, report: parseNote(job.note) });
    } catch (error) {
      this.site.context.log.warn({ uid, cause: messageOf(error) }, "cannot read a job's status");
    }
    driver.observe({ type: "queried", job: job && pool !== undefined ? { ...job, id: pooledJobId(pool) } : job });
  }
}
