import { atMost, timerDelay } from "@podferry/system/waiting";
import {
  type ContainerRuntime,
  messageOf,
  type PodEvent,
  type PodInput,
  ProviderError,
  type Settings,
} from "../contracts/index.ts";
import { ignoredChanges } from "../engine/admission/changes.ts";
import { describeFindings } from "../engine/admission/findings.ts";
import { newRefusals } from "../engine/admission/policy.ts";
import {
  type Announcement,
  announcementsOf,
  fieldPathOf,
  unsupportedField,
  warning,
} from "../engine/lifecycle/announcements.ts";
import { decide, deletion, observe } from "../engine/lifecycle/decide.ts";
import type { Fact, Snapshot } from "../engine/lifecycle/events.ts";
import { type Plan, revisionOf } from "../engine/lifecycle/plan.ts";
import { reduce } from "../engine/lifecycle/reduce.ts";
import { type PodState, slotsOf } from "../engine/lifecycle/state.ts";
import { statusOf } from "../engine/status/engine-status.ts";
import type { Host } from "./host.ts";
import type { ImagePuller } from "./image-puller.ts";
import { JournalWriter } from "./journal-writer.ts";
import { hostIpOf } from "./machine.ts";
import { perform } from "./perform.ts";
import { type PodContext, sandboxSpecOf } from "./pod-context.ts";
import { PodFiles } from "./pod-files.ts";
import { Tasks } from "./tasks.ts";

/** After a restart the runtime gets this long to say what ended meanwhile, before overdue timers act on old news. */
const RECONCILE_MS = 500;
const CLOSE_WAIT_MS = 15_000;

/** The engine's shell for one pod: it records facts, asks what to do, and has it done. */
export class PodWorker implements PodContext {
  readonly plan: Plan;
  state: PodState;
  readonly runtime: ContainerRuntime;
  readonly puller: ImagePuller | undefined;
  readonly files: PodFiles;
  readonly #journal: JournalWriter;
  readonly #tasks: Tasks;
  #timer: NodeJS.Timeout | undefined;
  #observingUntilMs = 0;
  #closed = false;

  constructor(
    private readonly host: Host,
    { plan, state }: Snapshot,
    input: PodInput | undefined,
  ) {
    const { context, store } = host;
    const runtime = (input && host.runtime.forPod?.(input.pod)) ?? host.runtime;
    const { uid } = plan;
    this.plan = plan;
    this.state = state;
    this.runtime = runtime;
    this.puller = runtime.images && host.pullerOf(runtime.images);
    this.files = new PodFiles(uid, input, store, runtime, context);
    this.#journal = new JournalWriter(uid, store, {
      snapshot: () => ({ type: "snapshot", plan, state: this.state }),
      publish: (snapshot, events) => this.#publish(snapshot.state, events),
      failed: (error) =>
        context.log.error({ uid, error: messageOf(error) }, "cannot write the pod's journal; trying again"),
    });
    this.#tasks = new Tasks({
      perform: (action, signal) => perform(this, action, signal),
      ended: (fact) => (fact ? this.record(fact) : this.#step()),
      failed: (action, error, failures) => {
        context.log.warn({ uid, action: action.type, error: messageOf(error) }, "a step failed; trying again");
        if (failures === 3)
          this.announce(warning("BackendError", `Cannot ${action.type}, and still trying: ${messageOf(error)}`));
      },
    });
  }

  get hasEnded(): boolean {
    return this.state.finishedAtMs !== undefined;
  }

  get settings(): Settings {
    return this.host.context.settings;
  }

  begin({ adopted }: { readonly adopted: boolean }): void {
    const isUnderWay = this.state.sandbox.stage === "ready" && !this.hasEnded;
    if (adopted && isUnderWay) this.#observingUntilMs = Date.now() + RECONCILE_MS;
    this.#syncNetwork().catch((error) =>
      this.host.context.log.warn({ uid: this.plan.uid, error: messageOf(error) }, "cannot take up the pod's network"),
    );
    this.#publish(this.state, []);
    this.#step();
  }

  record(fact: Fact): void {
    if (this.#closed) return;
    this.#apply(fact);
    this.#step();
  }

  stored(): Promise<void> {
    return this.#journal.stored();
  }

  announce(announcement: Announcement, container?: string): void {
    const planned = container && slotsOf(this.plan, this.state).find((it) => it.planned.name === container)?.planned;
    this.#journal.hold({
      uid: this.plan.uid,
      atMs: Date.now(),
      ...announcement,
      ...(planned && { fieldPath: fieldPathOf(planned) }),
    });
  }

  async update(input: PodInput): Promise<void> {
    const before = this.files.input;
    if (!before) return;
    const refusals = newRefusals(before.pod, input.pod, this.host.context.settings);
    if (refusals.length > 0) throw new ProviderError("bad-request", describeFindings(refusals));
    const changed = await this.files.replaceInput(input);
    for (const finding of ignoredChanges(before.pod, input.pod)) this.announce(unsupportedField(finding));
    // Even if nothing changed: an earlier process may have stored this input and died before it wrote the volumes.
    const problems = await this.files.syncVolumes();
    if (this.state.sandbox.stage === "ready")
      for (const problem of problems) this.announce(warning("FailedMount", problem));
    await this.#syncNetwork();
    const revision = revisionOf(input.pod, hostIpOf(input));
    if (changed || JSON.stringify(revision) !== JSON.stringify(this.state.revision))
      this.record({ type: "updated", revision });
    await this.stored();
  }

  async delete(gracePeriodSeconds?: number): Promise<void> {
    const fact = deletion(this.plan, this.state, Date.now(), gracePeriodSeconds);
    if (fact) this.record(fact);
    await this.stored();
  }

  async cleanUp(): Promise<void> {
    await this.close();
    await this.host.runtime.removePod(this.plan.uid);
    await this.files.discard();
  }

  /** Lets the clean-up of a finished pod end, since its secrets would otherwise stay until the next start. */
  async close(): Promise<void> {
    const settle = (): Promise<void> => atMost(CLOSE_WAIT_MS, this.#tasks.settled()).catch(() => {});
    if (this.hasEnded) await settle();
    this.#closed = true;
    clearTimeout(this.#timer);
    this.#tasks.match([]);
    await Promise.all([settle(), this.#journal.close()]);
  }

  async #syncNetwork(): Promise<void> {
    const { input } = this.files;
    const { stage, ip = "" } = this.state.sandbox;
    if (input && stage === "ready" && !this.hasEnded)
      await this.runtime.syncNetwork?.({ ...sandboxSpecOf(this, input), ip });
  }

  #apply(fact: Fact): void {
    const event = { ...fact, atMs: Date.now() };
    this.state = reduce(this.plan, this.state, event);
    this.#journal.add(event);
    const container = "container" in event ? event.container : undefined;
    for (const announcement of announcementsOf(this.plan, this.state, event)) this.announce(announcement, container);
  }

  #step(): void {
    if (this.#closed) return;
    clearTimeout(this.#timer);
    const nowMs = Date.now();
    const observing = nowMs < this.#observingUntilMs;
    const { facts, actions, wakeAtMs } = observing
      ? observe(this.plan, this.state)
      : decide(this.plan, this.state, nowMs);
    if (facts.length > 0) {
      for (const fact of facts) this.#apply(fact);
      this.#step();
      return;
    }
    this.#tasks.match(actions);
    const nextMs = observing ? this.#observingUntilMs : wakeAtMs;
    if (nextMs !== undefined) this.#timer = setTimeout(() => this.#step(), timerDelay(nextMs - nowMs));
  }

  #publish(state: PodState, events: readonly PodEvent[]): void {
    const { uid, namespace, name } = this.plan;
    for (const event of events) this.host.statuses.announce(event);
    this.host.statuses.publish({ uid, namespace, name, status: statusOf(this.plan, state) });
  }
}
