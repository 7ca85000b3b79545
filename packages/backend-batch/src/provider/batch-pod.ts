import { messageOf } from "@podferry/core";
import type { JobReport } from "@podferry/job-runner/protocol";
import { timerDelay } from "@podferry/system/waiting";
import type { Job } from "../schedulers/scheduler.ts";
import { JobFollower } from "./job-follower.ts";
import { JobStarter } from "./job-starter.ts";
import type { PodRecord } from "./pod-record.ts";
import type { Watched } from "./queue-watch.ts";
import type { Site } from "./site.ts";

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 30_000;

/** Takes one pod a step further whenever something about it has changed, one step at a time. */
export class BatchPod implements Watched {
  readonly #starter: JobStarter;
  readonly #follower: JobFollower;
  #stepping: Promise<void> | undefined;
  #isDue = false;
  #isClosed = false;
  #timer: NodeJS.Timeout | undefined;
  #failures = 0;

  constructor(
    private readonly site: Site,
    readonly record: PodRecord,
  ) {
    this.#starter = new JobStarter(site, record, () => this.wake());
    this.#follower = new JobFollower(site, record, this.#starter);
  }

  get uid(): string {
    return this.record.uid;
  }

  get jobId(): string | undefined {
    return this.record.facts.jobId;
  }

  /** Whether a query that begins now would list the pod's job, if it has one. */
  get isSubmitted(): boolean {
    return !this.record.facts.final && (this.#starter.hasSubmitted || this.record.facts.calledOff !== undefined);
  }

  observe(job: Job | undefined): void {
    if (this.#follower.observe(job)) this.wake();
  }

  receive(report: JobReport): void {
    this.#follower.receive(report);
    this.wake();
  }

  wake(): void {
    this.#isDue = true;
    this.#stepping ??= this.#stepWhileDue();
  }

  /** Removes the job's directory, once the pod has ended. */
  async removeFromSite(): Promise<void> {
    await this.#stepping;
    const { submitBegan, images, tidied } = this.record.facts;
    if (!submitBegan && !images) return;
    if (!tidied) await this.#tidy();
    await (await this.site.agent.link()).call("remove", this.uid);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#starter.stop();
    clearTimeout(this.#timer);
    await this.#stepping;
  }

  async #stepWhileDue(): Promise<void> {
    await Promise.resolve();
    while (this.#isDue && !this.#isClosed) {
      this.#isDue = false;
      clearTimeout(this.#timer);
      let nextMs: number | undefined;
      try {
        nextMs = await this.#step();
        this.#failures = 0;
      } catch (error) {
        const level = this.#failures === 0 && !this.site.agent.problem && !this.#isClosed ? "warn" : "debug";
        this.site.context.log[level]({ uid: this.uid, cause: messageOf(error) }, "a pod's next step failed");
        nextMs = Date.now() + Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS);
      }
      if (nextMs === undefined || this.#isClosed) continue;
      this.#timer = setTimeout(() => this.wake(), timerDelay(nextMs - Date.now()));
    }
    this.#stepping = undefined;
  }

  /** Returns when to step again, if nothing else happens first. */
  async #step(): Promise<number | undefined> {
    const nextMs = this.record.facts.final ? undefined : await this.#follower.step();
    if (!this.record.facts.final) return nextMs;
    this.#starter.stop();
    if (!this.record.facts.tidied) await this.#tidy();
    return undefined;
  }

  async #tidy(): Promise<void> {
    const { site, record } = this;
    const { submitBegan, images, jobId, endedByRunner } = record.facts;
    await record.dropSecrets();
    if (submitBegan || images) await (await site.agent.link()).call("removeSecrets", this.uid);
    if (submitBegan) {
      // A spooled job stays in the queue with its inputs, secrets among them.
      const mayLinger = !endedByRunner || site.config.remote !== undefined;
      if (mayLinger) await (jobId === undefined ? site.scheduler.cancelPod(this.uid) : site.cancel(jobId));
    }
    await record.change(() => ({ tidied: true }));
  }
}
