import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@podferry/core";
import { WorkQueue } from "@podferry/provider-kit";
import { poolOfArrayJob } from "../allocation/ids.ts";
import type { AllocationDriver } from "../driver/allocation-driver.ts";
import type { Site } from "../driver/site.ts";
import type { Job, JobState } from "../schedulers/scheduler.ts";
import { ArrayGroup } from "./array-group.ts";

/** A caller that announced more pods may have died. */
const FILL_PATIENCE_MS = 30_000;
/** A step looks at all of a Job's pods, so changes that come together share one. */
const SETTLE_MS = 20;

/** Keeps a site's job arrays in step with their pods. Level-triggered: any change only says "decide again". */
export class Arrays {
  /** By pool. */
  readonly #groups = new Map<string, ArrayGroup>();
  /** The arrays whose pods have all ended. */
  readonly #spent = new Set<string>();
  /** Those of them that have yet to be cancelled. */
  readonly #unwanted = new Set<string>();
  readonly #work: WorkQueue<string>;
  #hasQueried = false;

  constructor(private readonly site: Site) {
    this.#work = new WorkQueue({
      concurrency: Number.POSITIVE_INFINITY,
      work: (pool) => this.#step(pool),
      onError: (_, error) => site.context.log.debug({ cause: messageOf(error) }, "an array's step will be tried again"),
    });
  }

  expectMore(pool: string, hasMore: boolean): void {
    this.#groupOf(pool).fillsUntilMs = hasMore ? Date.now() + FILL_PATIENCE_MS : 0;
    this.#work.add(pool);
  }

  /** Call it at each change of a pod that is in an array. */
  notice(driver: AllocationDriver): void {
    const { pool = "" } = driver.state;
    this.#groupOf(pool).notice(driver);
    this.#work.add(pool);
  }

  claimedBy(driver: AllocationDriver, jobId: string | undefined): void {
    const members = this.#groups.get(driver.state.pool ?? "")?.members;
    if (members?.has(driver)) members.set(driver, jobId);
  }

  /** Whether this array and its directory may still be needed. */
  owns(id: string): boolean {
    const pool = poolOfArrayJob(id);
    return pool !== undefined && !this.#spent.has(id) && (!this.#hasQueried || this.#groups.has(pool));
  }

  /** For a pod that no task has claimed. */
  waitOf({ state }: AllocationDriver): JobState {
    return this.#groupOf(state.pool ?? "").wait;
  }

  async onQueried(listed: readonly Job[], beganMs: number): Promise<void> {
    const ours = listed.filter(({ allocationId: id }) => poolOfArrayJob(id) && !this.#spent.has(id));
    for (const [pool, group] of this.#groups) {
      group.onQueried(
        ours.filter(({ allocationId }) => poolOfArrayJob(allocationId) === pool),
        beganMs,
      );
      this.#work.add(pool);
    }
    this.#hasQueried = true;
    for (const { array, state, allocationId } of listed)
      if (
        array &&
        (state.phase === "queued" || (state.phase === "ended" && state.needsCancel)) &&
        !this.owns(allocationId)
      )
        this.#unwanted.add(allocationId);
    await this.#cancelUnwanted();
  }

  /** Nobody would cancel the tasks of pods that have been deleted, once podferry has gone. */
  async close(): Promise<void> {
    const stopping = this.#work.stop();
    if ([...this.#groups.values()].some(({ members }) => members.size > 0)) return;
    await stopping;
    try {
      if (!this.#hasQueried && this.#groups.size > 0)
        await this.onQueried(await this.site.scheduler.query(), Date.now());
      for (const pool of this.#groups.keys()) this.#drop(pool);
      await this.#cancelUnwanted();
    } catch (error) {
      this.site.context.log.warn({ cause: messageOf(error) }, "cannot clean up a job array");
    }
  }

  #groupOf(pool: string): ArrayGroup {
    const group = this.#groups.get(pool) ?? new ArrayGroup(this.site, pool);
    this.#groups.set(pool, group);
    return group;
  }

  async #step(pool: string): Promise<void> {
    await sleep(SETTLE_MS);
    const group = this.#groups.get(pool);
    // Until the first query, arrays from before a restart are not known.
    if (!group || !this.#hasQueried) return;
    if (group.members.size === 0 && group.fillsUntilMs < Date.now()) {
      this.#drop(pool);
      return this.#cancelUnwanted();
    }
    const dueMs = await group.step();
    if (dueMs !== undefined) this.#work.addAfter(pool, dueMs - Date.now());
  }

  #drop(pool: string): void {
    for (const [id, array] of this.#groups.get(pool)?.arrays ?? []) {
      if (array.mayHaveTasksLeft) this.#unwanted.add(id);
      this.#spent.add(id);
      this.site.disown(id);
    }
    this.#groups.delete(pool);
  }

  /** By tag, since HTCondor would put a new task in the place of one that is removed. */
  async #cancelUnwanted(): Promise<void> {
    for (const id of this.#unwanted) {
      await this.site.scheduler.cancelByTag(id);
      this.#unwanted.delete(id);
    }
  }
}
