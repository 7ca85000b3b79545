import { messageOf, type PodInput, type PodReport } from "@podferry/core";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import { type Action, keyOf, needsTurn } from "../allocation/actions.ts";
import { announcementsOf } from "../allocation/announcements.ts";
import { decide } from "../allocation/decide.ts";
import type { Fact } from "../allocation/events.ts";
import { isArrayPool } from "../allocation/ids.ts";
import { changeOf } from "../allocation/journal.ts";
import { obstacleOf } from "../allocation/obstacle.ts";
import { reduce } from "../allocation/reduce.ts";
import { type Allocation, type BoundPod, isOver, jobIdOf, type LivePod, livePods } from "../allocation/state.ts";
import { statusOf } from "../allocation/status.ts";
import { digestOf, normalize } from "./desired-state.ts";
import { awaitJobOutput } from "./job-output.ts";
import { laneOf } from "./job-script.ts";
import { launcherOf } from "./launcher-choice.ts";
import { perform } from "./perform.ts";
import { pullImages } from "./pull-images.ts";
import { noteStart } from "./queue-waits.ts";
import type { Site } from "./site.ts";

/** A site, and where its allocations make themselves known. */
export interface DriverSite extends Site {
  /** By id. */
  readonly allocations: Map<string, AllocationDriver>;
  readonly pools: { notice(driver: AllocationDriver): void };
  readonly arrays: { notice(driver: AllocationDriver): void };
}

/** The shell of an allocation: it records facts, asks what to do, and has it done. */
export class AllocationDriver {
  #state: Allocation;
  /** Facts take turns, and so do steps. A fact does not wait for a step's action. */
  readonly #turns = new KeyedQueue();
  /** By UID. */
  #pulls: Map<string, { readonly done: Promise<void>; readonly stop: AbortController }> | undefined;
  /** The pods whose directories are gone from the site. */
  #removed: readonly string[] = [];
  #isClosing = false;
  #isClosed = false;

  constructor(
    readonly site: DriverSite,
    state: Allocation,
  ) {
    this.#state = state;
    site.allocations.set(state.id, this);
    this.#settlePlace();
    this.#publish(state.pods);
  }

  get state(): Allocation {
    return this.#state;
  }

  podOf(uid: string): BoundPod {
    return this.#state.pods.find((pod) => pod.uid === uid) as BoundPod;
  }

  reportOf(pod: BoundPod): PodReport {
    const { uid, namespace, name } = pod;
    const jobId = jobIdOf(this.#state, pod);
    return { uid, namespace, name, status: statusOf(this.#state, pod), ...(jobId !== undefined && { jobId }) };
  }

  wake(): void {
    this.site.steps.add(this);
  }

  record(fact: Fact): Promise<void> {
    return this.#turns.run("fact", () => this.#commit(fact));
  }

  /** For what looking again would show again, so a journal that cannot be written costs only time. */
  observe(fact: Fact): void {
    this.record(fact).catch((error) =>
      this.site.context.log.warn({ uid: this.#state.id, cause: messageOf(error) }, "cannot record a job's status"),
    );
  }

  /** If `mayJoin` holds, `store` writes the pod's journal, and nothing happens to the allocation in between. */
  join(mayJoin: (state: Allocation) => boolean, store: () => Promise<BoundPod>): Promise<boolean> {
    return this.#turns.run("fact", async () => {
      if (isOver(this.#state) || !mayJoin(this.#state)) return false;
      await this.#commit({ type: "joined", member: await store() });
      return true;
    });
  }

  update(given: PodInput): Promise<void> {
    const input = normalize(given);
    const { pod } = input;
    const { uid } = pod.metadata;
    const digest = digestOf(input);
    return this.#turns.run("fact", async () => {
      if (this.podOf(uid).final || digest === this.podOf(uid).digest) return;
      await this.site.store.writeInput(uid, input);
      const [launcher, obstacle] = [launcherOf(this.site, pod), obstacleOf(input)];
      await this.#commit({ type: "specChanged", uid, pod, digest, launcher, obstacle });
    });
  }

  /** For a pod that has ended. A caller is waiting, so what is left to do is done at once, whatever its back-off. */
  async cleanUp(uid: string): Promise<void> {
    const { site } = this;
    const remove = async (id: string): Promise<void> => (await site.agent.link()).call("remove", id);
    while (this.#state.stage.name === "draining") await this.step(() => Number.POSITIVE_INFINITY);
    const { cleanedUp, endedByRunner, images } = this.podOf(uid);
    const { id, gang, submitBegan = false } = this.#state;
    // The rest of its gang goes on, and must not be hurried.
    if (!cleanedUp)
      await this.#turns.run("step", () => this.#perform({ type: "cleanUp", uid, isAtSite: false }, this.#state));
    if (endedByRunner) await awaitJobOutput(site, this.#state);
    if (submitBegan || images) await remove(uid);
    this.#removed = [...this.#removed, uid];
    const isLast = this.#state.pods.every((pod) => this.#removed.includes(pod.uid));
    if (gang && submitBegan && isLast && site.allocations.get(id) === this) await remove(id);
  }

  /** For a pod that is forgotten, and for each when podferry stops. Its journal is not written afterwards. */
  async release(uid: string): Promise<void> {
    const hasLeft = await this.#turns.run("fact", async () => {
      const leaves = this.#removed.includes(uid) && this.#state.pods.length > 1;
      if (leaves) await this.#commit({ type: "left", member: uid });
      return leaves;
    });
    if (hasLeft) return;
    this.#isClosing = true;
    const pulls = [...(this.#pulls?.values() ?? [])];
    for (const { stop } of pulls) stop.abort();
    await Promise.all([...pulls.map(({ done }) => done), this.#turns.idle()]);
    this.#isClosed = true;
    await this.#turns.idle();
    if (this.#removed.length > 0 && this.site.allocations.get(this.#state.id) === this)
      this.site.allocations.delete(this.#state.id);
  }

  /** Takes the next step, if one is due. Each change of state asks for another. */
  step(now: () => number = Date.now): Promise<void> {
    return this.#turns.run("step", async () => {
      const { state, next, pulls, wantsTurn, wakeAtMs } = await this.#turns.run("fact", async () => {
        const decision = { state: this.#state, ...decide(this.#state, now()) };
        if (decision.next && "fact" in decision.next) await this.#commit(decision.next.fact);
        return decision;
      });
      if (wakeAtMs !== undefined) this.site.steps.addAfter(this, wakeAtMs - Date.now());
      if (!wantsTurn) this.#settlePlace();
      for (const pod of livePods(state)) if (pulls.includes(pod.uid)) this.#pull(state, pod);
      if (next && "action" in next) await this.#perform(next.action, state);
    });
  }

  async #perform(action: Action, state: Allocation): Promise<void> {
    const { gate, agent, context } = this.site;
    const hasTurn = needsTurn(state, action);
    if (hasTurn && !gate.mayPass(this, action.type === "submit" ? undefined : laneOf(this.site, state)))
      return this.record({ type: "heldBack", isQueueFull: gate.isFull });
    // A pull that is still under way would make the pod's directory again.
    if (action.type === "cleanUp") await this.#pulls?.get(action.uid)?.done;
    try {
      const fact = await perform(this.site, state, action);
      if (fact.type === "submitAnswered" && fact.outcome?.outcome === "retry") gate.turnAway(this, "lane");
      await this.record(fact);
    } catch (error) {
      if (hasTurn) gate.turnAway(this, "site");
      const isOffline = agent.problem !== undefined;
      await this.record({ type: "actionFailed", action, message: messageOf(error), isOffline });
      const isNews = !isOffline && this.#state.failures[keyOf(action)]?.count === 1;
      context.log[isNews ? "warn" : "debug"]({ uid: state.id, cause: messageOf(error) }, "a pod's next step failed");
      throw error;
    }
  }

  #pull(state: Allocation, pod: LivePod): void {
    if (this.#isClosing || this.#pulls?.has(pod.uid)) return;
    const stop = new AbortController();
    const done = pullImages(this.site, state, pod, stop.signal, (fact) => this.record(fact)).finally(() => {
      this.#pulls?.delete(pod.uid);
      if (this.#pulls?.size === 0) this.#pulls = undefined;
      if (!stop.signal.aborted) this.wake();
    });
    this.#pulls = (this.#pulls ?? new Map()).set(pod.uid, { done, stop });
  }

  #settlePlace(): void {
    const state = this.#state;
    if (state.pool !== undefined) return;
    if (isOver(state) || state.stage.name === "staging") this.site.gate.leave(this);
    else this.site.gate.hold(this);
  }

  #publish(pods: readonly BoundPod[]): void {
    for (const pod of pods) this.site.statuses.publish(this.reportOf(pod));
    const { pool } = this.#state;
    if (pool !== undefined) (isArrayPool(pool) ? this.site.arrays : this.site.pools).notice(this);
  }

  /** Nothing is published or acted on that has not been stored. */
  async #commit(fact: Fact): Promise<void> {
    const { store, statuses, waits } = this.site;
    const before = this.#state;
    const event = { ...fact, atMs: Date.now() };
    const after = reduce(before, event);
    if (after === before || this.#isClosed) return;
    const write = async ({ uid }: BoundPod): Promise<void> => {
      const change = changeOf(before, after, uid);
      if (change) await store.append(uid, [change.entry], change);
    };
    await Promise.all(after.pods.map(write));
    this.#state = after;
    for (const { uid, final } of after.pods) if (final) this.#pulls?.get(uid)?.stop.abort();
    if (fact.type === "reported" && fact.report) noteStart(waits, before, fact.uid, event.atMs);
    for (const announcement of announcementsOf(before, event, after)) statuses.announce(announcement);
    this.#publish(after.pods);
    this.wake();
  }
}
