import { setTimeout as sleep } from "node:timers/promises";
import { type Logger, messageOf } from "@podferry/core";
import { parseNote } from "@podferry/job-runner/protocol";
import { isOver, isSubmitted } from "../allocation/state.ts";
import { sweep } from "../allocation/sweep.ts";
import type { BatchScheduler, Job } from "../schedulers/scheduler.ts";
import type { AllocationDriver } from "./allocation-driver.ts";

/** Each allocation then reads its report again. Thousands at once would hold up every status meanwhile. */
const TOLD_AT_ONCE = 50;
const PAUSE_MS = 50;

interface QueueWatchOptions {
  readonly scheduler: BatchScheduler;
  readonly intervalMs: number;
  readonly log: Logger;
  /** By id. */
  readonly allocations: ReadonlyMap<string, AllocationDriver>;
  /** Whether an allocation that is not among them may yet be adopted. */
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

  constructor(private readonly options: QueueWatchOptions) {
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
    try {
      await this.#query();
      this.#problem = undefined;
    } catch (error) {
      const cause = messageOf(error);
      if (cause !== this.#problem && !this.#isClosed) this.options.log.warn({ cause }, "cannot query the scheduler");
      this.#problem = cause;
    }
    if (!this.#isClosed) this.#timer = setTimeout(() => this.#tick(), this.options.intervalMs);
  }

  async #query(): Promise<void> {
    const { scheduler, allocations, isAwaited, onSwept } = this.options;
    // Taken first: a job that is submitted during the query is not missing from it.
    const watched = [...allocations.values()].filter(({ state }) => isSubmitted(state));
    const jobs = await scheduler.query();
    const byId = new Map(jobs.map((job) => [job.id, job]));
    const byTag = new Map(jobs.map((job) => [job.allocationId, job]));
    const vanished: AllocationDriver[] = [];
    for (const [index, driver] of watched.entries()) {
      if (index > 0 && index % TOLD_AT_ONCE === 0) await sleep(PAUSE_MS);
      const { id, jobId } = driver.state;
      const job = jobId === undefined ? byTag.get(id) : byId.get(jobId);
      if (job) this.#tell(driver, job);
      else if (!isOver(driver.state)) vanished.push(driver);
    }
    const ids = vanished.flatMap(({ state }) => state.jobId ?? []);
    // The history only improves the reason, and many sites keep none.
    const history = await scheduler.history(ids).catch(() => []);
    const past = new Map(history.map((job) => [`${job.id} ${job.allocationId}`, job]));
    for (const driver of vanished) this.#tell(driver, past.get(`${driver.state.jobId} ${driver.state.id}`));
    const isWanted = (id: string): boolean => (allocations.has(id) ? !allocations.get(id)?.hasEnded : isAwaited(id));
    const { cancel, spared } = sweep(jobs, isWanted, this.#spared);
    this.#spared = spared;
    if (this.#isClosed) return;
    await scheduler.cancel(cancel);
    const live = jobs.filter(({ state }) => state.phase !== "ended" || state.stopping);
    onSwept(new Set(live.map(({ allocationId }) => allocationId)));
  }

  #tell(driver: AllocationDriver, job: Job | undefined): void {
    const { uid } = driver.pod;
    try {
      if (job?.note !== undefined) driver.observe({ type: "reported", uid, report: parseNote(job.note) });
    } catch (error) {
      this.options.log.warn({ uid, cause: messageOf(error) }, "cannot read a job's status");
    }
    driver.observe({ type: "queried", job });
  }
}
