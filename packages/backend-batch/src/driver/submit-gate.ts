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

/** The submits that share the scheduler's limits, such as those to one partition under one account. */
interface Lane {
  /** With their numbers in the order of arrival. */
  readonly waiting: Map<Applicant, number>;
  refusals: number;
  nextMs: number;
}

/** Lets allocations submit in order of arrival, within the site's limits on rate and on jobs in the queue. */
export class SubmitGate {
  readonly #lanes = new Map<string, Lane>();
  /** Those that only ask after a submit that may have been made. They go first, also when the queue is full. */
  readonly #uncertain: Lane = { waiting: new Map(), refusals: 0, nextMs: 0 };
  readonly #laneOf = new Map<Applicant, Lane>();
  readonly #submitting = new Set<Applicant>();
  /** Those that have a job, or may have. */
  readonly #holding = new Set<Applicant>();
  readonly #site = { refusals: 0, nextMs: 0 };
  #arrivals = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly limits: GateLimits) {}

  get isFull(): boolean {
    return this.#holding.size >= this.limits.maxQueuedJobs;
  }

  /** After a no, the applicant is woken when it has become yes. Without a lane, it may have a job already. */
  mayPass(applicant: Applicant, laneName: string | undefined): boolean {
    if (this.#submitting.has(applicant)) return true;
    const lane = laneName === undefined ? this.#uncertain : this.#lane(laneName);
    if (laneName === undefined) this.#holding.add(applicant);
    if (!lane.waiting.has(applicant)) {
      this.#laneOf.get(applicant)?.waiting.delete(applicant);
      this.#laneOf.set(applicant, lane);
      lane.waiting.set(applicant, this.#arrivals++);
    }
    this.#advance();
    return this.#submitting.has(applicant);
  }

  /** The applicant has a job, which counts until it `leave`s. */
  hold(applicant: Applicant): void {
    const lane = this.#laneOf.get(applicant);
    if (lane && this.#submitting.has(applicant)) [lane.refusals, this.#site.refusals] = [0, 0];
    this.#holding.add(applicant);
    this.#release(applicant);
  }

  /** What stopped one submit would stop the next: a limit those of its lane, and an outage all. */
  turnAway(applicant: Applicant, scope: "lane" | "site"): void {
    const paused = (scope === "lane" && this.#laneOf.get(applicant)) || this.#site;
    const backoff = { initialMs: 1000, maxMs: this.limits.queryIntervalSeconds * 1000 };
    paused.nextMs = Math.max(paused.nextMs, performance.now() + backoffMs(++paused.refusals, backoff));
    this.leave(applicant);
  }

  leave(applicant: Applicant): void {
    this.#holding.delete(applicant);
    this.#release(applicant);
  }

  close(): void {
    this.#lanes.clear();
    this.#uncertain.waiting.clear();
    clearTimeout(this.#timer);
  }

  #lane(name: string): Lane {
    const lane = this.#lanes.get(name) ?? { waiting: new Map(), refusals: 0, nextMs: 0 };
    this.#lanes.set(name, lane);
    return lane;
  }

  #release(applicant: Applicant): void {
    this.#laneOf.get(applicant)?.waiting.delete(applicant);
    this.#laneOf.delete(applicant);
    this.#submitting.delete(applicant);
    this.#advance();
  }

  #advance(): void {
    while (this.#submitting.size < SUBMITS_AT_ONCE) {
      const nowMs = performance.now();
      const lanes = this.#uncertain.waiting.size > 0 || this.isFull ? [this.#uncertain] : [...this.#lanes.values()];
      const heads = lanes.flatMap((lane) => {
        const [[applicant, number] = []] = lane.waiting;
        const atMs = Math.max(nowMs, lane.nextMs, this.#site.nextMs);
        return applicant ? [{ lane, applicant, number: number ?? 0, atMs }] : [];
      });
      const [next] = heads.sort((a, b) => a.atMs - b.atMs || a.number - b.number);
      if (!next) return;
      clearTimeout(this.#timer);
      if (next.atMs > nowMs) {
        this.#timer = setTimeout(() => this.#advance(), next.atMs - nowMs);
        return;
      }
      this.#site.nextMs = nowMs + 1000 / this.limits.maxSubmitsPerSecond;
      next.lane.waiting.delete(next.applicant);
      this.#submitting.add(next.applicant);
      this.#holding.add(next.applicant);
      next.applicant.wake();
    }
  }
}
