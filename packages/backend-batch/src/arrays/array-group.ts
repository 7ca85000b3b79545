import { randomBytes } from "node:crypto";
import { COMPLETION_INDEX } from "@podferry/core/spec";
import type { JobReport } from "@podferry/job-runner/protocol";
import { backoffMs } from "@podferry/system/backoff";
import type { Explanation } from "../allocation/ending.ts";
import { arrayJobId } from "../allocation/ids.ts";
import { isSubmitted, livePods } from "../allocation/state.ts";
import type { AllocationDriver } from "../driver/allocation-driver.ts";
import { readInput } from "../driver/desired-state.ts";
import type { Site } from "../driver/site.ts";
import { isWaiting } from "../pools/pooled-pod.ts";
import type { Job, JobState } from "../schedulers/scheduler.ts";
import { type ArrayView, decideArray } from "./decide-array.ts";
import { JobArray } from "./job-array.ts";

/** After so many arrays in a row of which no task began, the pods fail as they would in jobs of their own. */
const MOST_FAILURES = 3;
const SECOND_LOOK_MS = 2000;
const TOO_LARGE = /job array specification|Submit|MAX_JOBS/;

const jobOf = ({ state }: AllocationDriver): JobReport["job"] => state.pods[0]?.report?.job;
const indexOf = ({ state }: AllocationDriver): number =>
  Number(state.pods[0]?.pod?.metadata.annotations?.[COMPLETION_INDEX] ?? 0);

/** The pods of one Job, and the arrays that run them. */
export class ArrayGroup {
  /** With the id of the job that has claimed it, if the pod's report does not say so yet. */
  readonly members = new Map<AllocationDriver, string | undefined>();
  readonly arrays = new Map<string, JobArray>();
  /** Until then the caller is still creating pods. */
  fillsUntilMs = 0;
  #parallelism: number | undefined;
  #maxCount = Number.POSITIVE_INFINITY;
  #failures = 0;
  #delay: { readonly count: number; readonly untilMs: number; readonly message: string } | undefined;
  #queriedAtMs = 0;

  constructor(
    private readonly site: Site,
    private readonly pool: string,
  ) {}

  get wait(): JobState {
    const listed = [...this.arrays.values()].findLast(({ wait }) => wait)?.wait;
    return listed ?? { phase: "queued", reason: this.#delay?.message ?? "it waits for its turn" };
  }

  notice(driver: AllocationDriver): void {
    this.arrays.get(jobOf(driver)?.allocationId ?? "")?.taken.add(driver.state.id);
    if (livePods(driver.state).length === 0) this.members.delete(driver);
    else if (!this.members.has(driver)) this.members.set(driver, undefined);
  }

  onQueried(tasks: readonly Job[], beganMs: number): void {
    const holders = new Set([...this.members].flatMap(([driver, jobId]) => jobOf(driver)?.id ?? jobId ?? []));
    for (const { allocationId: id } of tasks)
      if (!this.arrays.has(id)) this.arrays.set(id, new JobArray(this.site, id));
    for (const array of this.arrays.values())
      array.onQueried(
        tasks.filter(({ allocationId }) => allocationId === array.id),
        holders,
        beganMs,
      );
    this.#queriedAtMs = Date.now();
  }

  /** Returns when to step again, if nothing happens first. */
  async step(): Promise<number | undefined> {
    await this.#cancelStuck();
    for (const array of this.arrays.values()) if (array.isClosed) await this.#conclude(array);
    const [any] = this.#parallelism === undefined ? this.#waiting() : [];
    if (any) this.#parallelism = (await readInput(this.site, any.state.id)).array?.parallelism ?? 1;
    // From here to the decision nothing is awaited, or the array could miss a pod that has just arrived.
    const waiting = this.#waiting();
    if (waiting.length === 0 || this.#parallelism === undefined) return undefined;
    const isStaging = ({ state }: AllocationDriver): boolean => !isSubmitted(state) && !state.pods[0]?.failedPull;
    const notBeforeMs = Math.max(this.fillsUntilMs, this.#delay?.untilMs ?? 0);
    const isFilling = Date.now() < notBeforeMs || [...this.members.keys()].some(isStaging);
    const needs = { parallelism: this.#parallelism, waiting: waiting.length, isFilling, maxCount: this.#maxCount };
    const next = decideArray(needs, this.#views(waiting));
    if (next?.type === "submit") await this.#submit(waiting.slice(0, next.count), next.most);
    if (next?.type === "throttle") await this.#throttle(this.arrays.get(next.id) as JobArray, next.most);
    if (next) return Date.now();
    if (![...this.arrays.values()].some(({ isInDoubt }) => isInDoubt))
      return notBeforeMs > Date.now() ? notBeforeMs : undefined;
    if (Date.now() < this.#queriedAtMs + SECOND_LOOK_MS) return this.#queriedAtMs + SECOND_LOOK_MS;
    this.site.queryNow();
    return undefined;
  }

  /** In the order in which the Job controller would create them. */
  #waiting(): AllocationDriver[] {
    const waiting = [...this.members].flatMap(([driver, jobId]) => (isWaiting(driver.state) && !jobId ? driver : []));
    return waiting.sort((a, b) => indexOf(a) - indexOf(b));
  }

  #views(waiting: readonly AllocationDriver[]): ArrayView[] {
    const uids = new Set(waiting.map(({ state }) => state.id));
    const taken = [...this.members].filter(([driver, jobId]) => jobOf(driver) ?? jobId);
    return [...this.arrays.values()].map((array) => ({
      ...{ id: array.id, most: array.most },
      isOpen: !array.isClosed && (array.uids?.some((uid) => uids.has(uid)) ?? true),
      running: taken.filter(
        ([driver, jobId]) => jobOf(driver)?.allocationId === array.id || array.tasks.some(({ id }) => id === jobId),
      ).length,
    }));
  }

  async #submit(drivers: readonly AllocationDriver[], most: number): Promise<void> {
    const array = new JobArray(this.site, arrayJobId(this.pool, randomBytes(4).toString("hex")));
    const uids = drivers.map(({ state }) => state.id);
    this.arrays.set(array.id, array);
    const outcome = await array.submit((drivers[0] as AllocationDriver).state, uids, most);
    if (outcome?.outcome === "accepted") {
      this.#delay = undefined;
      this.#queriedAtMs = Date.now();
      const message = `Submitted job ${outcome.id}, an array of ${uids.length}`;
      this.#announce(drivers, "Normal", "JobSubmitted", message);
    }
    if (!outcome || outcome.outcome === "unknown")
      this.#announce(drivers, "Warning", "SubmitUnanswered", outcome?.message ?? "the submit command has not ended");
    if (outcome?.outcome !== "retry" && outcome?.outcome !== "invalid") return;
    const { message } = outcome;
    this.arrays.delete(array.id);
    this.site.disown(array.id);
    // The site's limits are not known, so they are found by trying.
    if (TOO_LARGE.test(message) && uids.length > 1) {
      this.#maxCount = Math.ceil(uids.length / 2);
      return this.#announce(drivers.slice(this.#maxCount), "Warning", "SubmitDelayed", message);
    }
    if (outcome.outcome === "invalid") return this.#fail(this.#waiting(), { reason: "JobRejected", message });
    if (message !== this.#delay?.message) this.#announce(drivers, "Warning", "SubmitDelayed", message);
    const count = (this.#delay?.count ?? 0) + 1;
    const backoff = { initialMs: 1000, maxMs: this.site.config.queryIntervalSeconds * 1000 };
    this.#delay = { count, untilMs: Date.now() + backoffMs(count, backoff), message };
    this.#maxCount = Number.POSITIVE_INFINITY;
  }

  /** A site that forbids it costs only time. */
  async #throttle(array: JobArray, most: number): Promise<void> {
    array.most = most;
    if (array.jobId !== undefined) await this.site.scheduler.throttle(array.jobId, most).catch(() => {});
  }

  /** For an array that will take no more pods. Those that it has left are offered again, unless that is in vain. */
  async #conclude(array: JobArray): Promise<void> {
    if (!array.uids) return;
    const uids = new Set(array.uids);
    const left = this.#waiting().filter(({ state }) => uids.has(state.id));
    const isBarren = array.taken.size === 0 && left.length === uids.size;
    const withdrawal = left.length > 0 ? await array.withdrawal() : undefined;
    const message = isBarren && !withdrawal ? await array.failure() : undefined;
    array.uids = undefined;
    this.#failures = message === undefined ? 0 : this.#failures + 1;
    if (withdrawal) {
      await this.#fail(left, withdrawal);
    } else if (this.#failures >= MOST_FAILURES) await this.#fail(left, { reason: "JobLaunchFailed", message });
  }

  /** The tasks whose runners have not answered a delete. */
  async #cancelStuck(): Promise<void> {
    const stuck = [...this.members.keys()].flatMap((driver) => (driver.state.isCancelled && jobOf(driver)?.id) || []);
    const tasks = [...this.arrays.values()].flatMap((array) => array.tasks);
    const due = tasks.filter(({ id, state }) => state.phase === "running" && stuck.includes(id));
    await this.site.scheduler.cancel(due.flatMap(({ array }) => array?.taskId ?? []));
  }

  #announce(drivers: readonly AllocationDriver[], type: "Normal" | "Warning", reason: string, message: string): void {
    for (const { state } of drivers)
      this.site.statuses.announce({ uid: state.id, atMs: Date.now(), type, reason, message });
  }

  async #fail(drivers: readonly AllocationDriver[], why: Explanation): Promise<void> {
    await Promise.all(drivers.map((driver) => driver.record({ type: "cancelled", uid: driver.state.id, why })));
  }
}
