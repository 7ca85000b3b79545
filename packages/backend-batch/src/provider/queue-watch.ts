import { type Logger, messageOf } from "@podferry/core";
import type { BatchScheduler, Job } from "../schedulers/scheduler.ts";

/** A pod whose job the scheduler may know. */
export interface Watched {
  readonly uid: string;
  readonly jobId: string | undefined;
  /** Nothing means that neither the queue nor the history has the job. */
  observe(job: Job | undefined): void;
}

interface QueueWatchOptions {
  readonly scheduler: BatchScheduler;
  readonly intervalMs: number;
  readonly log: Logger;
  /** The pods whose submit has ended, and that have not. */
  watched(): readonly Watched[];
  /** Whether a job of this pod is still wanted. */
  isWanted(podUid: string): boolean;
}

/** One query a tick for all pods. It finds the jobs that ended without a word, and cancels those that no pod wants. */
export class QueueWatch {
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;
  #problem: string | undefined;
  #unwantedBefore = new Set<string>();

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
    const { scheduler, watched } = this.options;
    // Taken first: a job that is submitted during the query is not missing from it.
    const pods = watched();
    const jobs = await scheduler.query();
    const byId = new Map(jobs.map((job) => [job.id, job]));
    const byPod = new Map(jobs.map((job) => [job.podUid, job]));
    const vanished: Watched[] = [];
    for (const pod of pods) {
      const job = pod.jobId === undefined ? byPod.get(pod.uid) : byId.get(pod.jobId);
      if (job) pod.observe(job);
      else vanished.push(pod);
    }
    const ids = vanished.flatMap(({ uid, jobId }) =>
      jobId !== undefined && this.options.isWanted(uid) ? [jobId] : [],
    );
    // The history only improves the reason, and many sites keep none.
    const history = ids.length > 0 ? await scheduler.history(ids).catch(() => []) : [];
    const past = new Map(history.map((job) => [`${job.id} ${job.podUid}`, job]));
    for (const pod of vanished) pod.observe(past.get(`${pod.jobId} ${pod.uid}`));
    await this.#cancelUnwanted(jobs);
  }

  async #cancelUnwanted(jobs: readonly Job[]): Promise<void> {
    const { scheduler, isWanted } = this.options;
    const unwanted = jobs.filter(
      ({ podUid, state }) => !isWanted(podUid) && (state.phase !== "ended" || state.needsCancel),
    );
    // A runner that has just sent its final status gets a tick to exit, so that the site does not record a cancel.
    const due = unwanted.filter(({ id, state }) => state.phase !== "running" || this.#unwantedBefore.has(id));
    this.#unwantedBefore = new Set(unwanted.map(({ id }) => id));
    if (due.length > 0 && !this.#isClosed) await scheduler.cancel(due.map(({ id }) => id));
  }
}
