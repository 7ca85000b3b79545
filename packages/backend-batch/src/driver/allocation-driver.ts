import { messageOf, type PodInput, type PodReport } from "@podferry/core";
import type { PodHandle } from "@podferry/provider-kit";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import { type Action, keyOf, needsTurn } from "../allocation/actions.ts";
import { announcementsOf } from "../allocation/announcements.ts";
import { decide } from "../allocation/decide.ts";
import type { Fact } from "../allocation/events.ts";
import { changeOf } from "../allocation/journal.ts";
import { obstacleOf } from "../allocation/obstacle.ts";
import { reduce } from "../allocation/reduce.ts";
import { type Allocation, type BoundPod, isOver, livePods } from "../allocation/state.ts";
import { statusOf } from "../allocation/status.ts";
import { digestOf, normalize } from "./desired-state.ts";
import { awaitJobOutput } from "./job-output.ts";
import { laneOf } from "./job-script.ts";
import { launcherOf } from "./launcher-choice.ts";
import { perform } from "./perform.ts";
import { pullImages } from "./pull-images.ts";
import type { Site } from "./site.ts";

/** The shell of an allocation that was made for one pod: it records facts, asks what to do, and has it done. */
export class AllocationDriver implements PodHandle {
  #state: Allocation;
  /** Facts take turns, and so do steps. A fact does not wait for a step's action. */
  readonly #turns = new KeyedQueue();
  readonly #stopPulling = new AbortController();
  #pulling: Promise<void> | undefined;
  #isClosed = false;

  constructor(
    private readonly site: Site,
    state: Allocation,
  ) {
    this.#state = state;
    this.#settlePlace();
    site.statuses.publish(this.report);
  }

  get state(): Allocation {
    return this.#state;
  }

  get pod(): BoundPod {
    return this.#state.pods[0] as BoundPod;
  }

  get hasEnded(): boolean {
    return this.pod.final !== undefined;
  }

  get report(): PodReport {
    const { uid, namespace, name } = this.pod;
    const { jobId } = this.#state;
    return { uid, namespace, name, status: statusOf(this.#state, this.pod), ...(jobId !== undefined && { jobId }) };
  }

  wake(): void {
    this.site.steps.add(this);
  }

  /** For what looking again would show again, so a journal that cannot be written costs only time. */
  observe(fact: Fact): void {
    this.#record(fact).catch((error) =>
      this.site.context.log.warn({ uid: this.pod.uid, cause: messageOf(error) }, "cannot record a job's status"),
    );
  }

  update(given: PodInput): Promise<void> {
    const input = normalize(given);
    const { pod } = input;
    const digest = digestOf(input);
    return this.#turns.run("fact", async () => {
      if (this.hasEnded || digest === this.pod.digest) return;
      await this.site.store.writeInput(this.pod.uid, input);
      await this.#commit({
        type: "specChanged",
        uid: this.pod.uid,
        pod,
        digest,
        launcher: launcherOf(this.site, pod),
        obstacle: obstacleOf(input),
      });
    });
  }

  delete(gracePeriodSeconds: number | undefined): Promise<void> {
    return this.#record({ type: "deleted", uid: this.pod.uid, gracePeriodSeconds });
  }

  /** A caller is waiting, so what is left to do is done at once, whatever its back-off. */
  async cleanUp(): Promise<void> {
    while (this.#state.stage.name !== "ended") await this.step(() => Number.POSITIVE_INFINITY);
    if (this.pod.endedByRunner) await awaitJobOutput(this.site, this.#state);
    if (this.#state.submitBegan || this.pod.images) await (await this.site.agent.link()).call("remove", this.pod.uid);
  }

  async close(): Promise<void> {
    this.#stopPulling.abort();
    await Promise.all([this.#pulling, this.#turns.idle()]);
    this.#isClosed = true;
    await this.#turns.idle();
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
      if (pulls.length > 0) this.#pulling ??= this.#pull(state);
      if (next && "action" in next) await this.#perform(next.action, state);
    });
  }

  async #perform(action: Action, state: Allocation): Promise<void> {
    const { gate, agent, context } = this.site;
    if (needsTurn(action) && !gate.mayPass(this, action.type === "submit" ? undefined : laneOf(this.site, state)))
      return this.#record({ type: "heldBack", isQueueFull: gate.isFull });
    // A pull that is still under way would make the pod's directory again.
    if (action.type === "cleanUp") await this.#pulling;
    try {
      const fact = await perform(this.site, state, action);
      if (fact.type === "submitAnswered" && fact.outcome?.outcome === "retry") gate.turnAway(this, "lane");
      await this.#record(fact);
    } catch (error) {
      if (needsTurn(action)) gate.turnAway(this, "site");
      const isOffline = agent.problem !== undefined;
      await this.#record({ type: "actionFailed", action, message: messageOf(error), isOffline });
      const isNews = !isOffline && this.#state.failures[keyOf(action)]?.count === 1;
      context.log[isNews ? "warn" : "debug"](
        { uid: this.pod.uid, cause: messageOf(error) },
        "a pod's next step failed",
      );
      throw error;
    }
  }

  async #pull(state: Allocation): Promise<void> {
    const { signal } = this.#stopPulling;
    for (const pod of livePods(state)) await pullImages(this.site, state, pod, signal, (fact) => this.#record(fact));
    this.#pulling = undefined;
    if (!signal.aborted) this.wake();
  }

  #settlePlace(): void {
    if (isOver(this.#state) || this.#state.stage.name === "staging") this.site.gate.leave(this);
    else this.site.gate.hold(this);
  }

  #record(fact: Fact): Promise<void> {
    return this.#turns.run("fact", () => this.#commit(fact));
  }

  /** Nothing is published or acted on that has not been stored. */
  async #commit(fact: Fact): Promise<void> {
    const { store, statuses } = this.site;
    const before = this.#state;
    const event = { ...fact, atMs: Date.now() };
    const after = reduce(before, event);
    if (after === before || this.#isClosed) return;
    const change = changeOf(before, after, this.pod.uid);
    if (change) await store.append(this.pod.uid, [change.entry], change);
    this.#state = after;
    if (this.hasEnded) this.#stopPulling.abort();
    for (const announcement of announcementsOf(before, event, after)) statuses.announce(announcement);
    statuses.publish(this.report);
    this.wake();
  }
}
