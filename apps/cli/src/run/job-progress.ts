import type { JobDecision, JobPod, JobVerdict, NamedJob } from "@podferry/manifest";
import { note } from "./note.ts";

/** Lines stay lines, since containers' output comes between them. So they come less often the longer the Job runs. */
const LEAST_MS = 1000;
const MOST_MS = 60_000;
const MAX_INDEXES = 50;

/** One line for all of a Job's pods. */
export class JobProgress {
  readonly #beganMs = Date.now();
  #shown = "";
  #dueMs = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly job: NamedJob) {}

  show({ succeeded, failed }: JobDecision, pods: readonly JobPod[]): void {
    const active = pods.filter(({ endedAtMs }) => endedAtMs === undefined);
    const running = active.filter(({ status }) => status?.phase === "Running").length;
    const { completions } = this.job.spec;
    const done = `${succeeded}${completions === undefined ? "" : `/${completions}`} succeeded`;
    const line = `job ${this.job.name}: ${done}, ${running} running, ${active.length - running} pending, ${failed} failed`;
    clearTimeout(this.#timer);
    if (line === this.#shown) return;
    this.#timer = setTimeout(
      () => {
        note(line);
        this.#shown = line;
        this.#dueMs = Date.now() + Math.min(Math.max((Date.now() - this.#beganMs) / 10, LEAST_MS), MOST_MS);
      },
      Math.max(this.#dueMs - Date.now(), 0),
    );
  }

  end(verdict: JobVerdict | undefined, failedIndexes: readonly number[]): void {
    clearTimeout(this.#timer);
    const indexes = failedIndexes.slice(0, MAX_INDEXES).join() + (failedIndexes.length > MAX_INDEXES ? ",…" : "");
    const outcome = verdict ? `is ${verdict.type} (${verdict.reason}): ${verdict.message}` : "was stopped";
    note(`job ${this.job.name} ${outcome}${indexes && `; failed indexes: ${indexes}`}`);
  }
}
