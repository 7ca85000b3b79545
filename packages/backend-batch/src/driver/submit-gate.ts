import { backoffMs } from "@podferry/system/backoff";

/** A stalled scheduler must not gather a crowd of waiting submit commands. */
const SUBMITS_AT_ONCE = 4;

export interface Applicant {
  wake(): void;
}

interface GateLimits {
  readonly maxSubmitsPerSecond: number;
  readonly maxQueuedJobs: number;
  readonly queryIntervalSeconds: number;
}

/** Lets allocations submit in order of arrival, within the site's limits on rate and on jobs in the queue. */
export class SubmitGate {
  readonly #waiting = new Set<Applicant>();
  readonly #uncertain = new Set<Applicant>();
  readonly #submitting = new Set<Applicant>();
  /** Those that have a job, or may have. */
  readonly #holding = new Set<Applicant>();
  #nextMs = 0;
  #refusals = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly limits: GateLimits) {}

  get isFull(): boolean {
    return this.#holding.size >= this.limits.maxQueuedJobs;
  }

  /** After a no, the applicant is woken when it has become yes. `mayHaveJob` skips the line, but not the rate. */
  mayPass(applicant: Applicant, mayHaveJob: boolean): boolean {
    if (this.#submitting.has(applicant)) return true;
    if (mayHaveJob) this.#holding.add(applicant);
    (mayHaveJob ? this.#uncertain : this.#waiting).add(applicant);
    this.#advance();
    return this.#submitting.has(applicant);
  }

  /** The applicant has a job, which counts until it `leave`s. */
  hold(applicant: Applicant): void {
    if (this.#submitting.delete(applicant)) this.#refusals = 0;
    this.#waiting.delete(applicant);
    this.#uncertain.delete(applicant);
    this.#holding.add(applicant);
    this.#advance();
  }

  /** What stopped one submit would stop the next, so everybody waits. */
  turnAway(applicant: Applicant): void {
    const pauseMs = backoffMs(++this.#refusals, { initialMs: 1000, maxMs: this.limits.queryIntervalSeconds * 1000 });
    this.#nextMs = Math.max(this.#nextMs, performance.now() + pauseMs);
    this.leave(applicant);
  }

  leave(applicant: Applicant): void {
    for (const set of [this.#waiting, this.#uncertain, this.#submitting, this.#holding]) set.delete(applicant);
    this.#advance();
  }

  close(): void {
    this.#waiting.clear();
    this.#uncertain.clear();
    clearTimeout(this.#timer);
  }

  #advance(): void {
    while (this.#submitting.size < SUBMITS_AT_ONCE) {
      const line = this.#uncertain.size > 0 || this.isFull ? this.#uncertain : this.#waiting;
      const [applicant] = line;
      if (!applicant) return;
      const nowMs = performance.now();
      if (nowMs < this.#nextMs) {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => this.#advance(), this.#nextMs - nowMs);
        return;
      }
      this.#nextMs = nowMs + 1000 / this.limits.maxSubmitsPerSecond;
      line.delete(applicant);
      this.#submitting.add(applicant);
      this.#holding.add(applicant);
      applicant.wake();
    }
  }
}
