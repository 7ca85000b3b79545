import { messageOf } from "@podferry/core";
import type { Explanation } from "./ending.ts";
import { ImageStaging, unstagedContainers } from "./image-staging.ts";
import { launcherOf, usesImages } from "./launcher-choice.ts";
import type { PodRecord } from "./pod-record.ts";
import type { Site } from "./site.ts";
import { submit } from "./submit.ts";
import type { Applicant } from "./submit-gate.ts";

/** Takes a pod as far as the scheduler's queue: images first, then its turn, then the submit. */
export class JobStarter implements Applicant {
  /** Set when a submit got no answer. Its job may appear yet, so there is never another. */
  unanswered: { readonly atMs: number; readonly message: string } | undefined;
  /** The revision of the desired state that the job is known to have been sent. */
  sentRevision = 0;
  #staging: ImageStaging | undefined;
  #refusedAttempt = 0;
  /** The last thing heard was that nothing had been submitted. */
  #wasRefused = false;
  #obstacle: Explanation | undefined;

  constructor(
    private readonly site: Site,
    private readonly record: PodRecord,
    readonly wake: () => void,
  ) {
    const { jobId, report, final } = record.facts;
    if (!final && (jobId !== undefined || report)) site.gate.hold(this);
  }

  get hasSubmitted(): boolean {
    return this.record.facts.jobId !== undefined || this.unanswered !== undefined;
  }

  /** Starts fetching the images that are missing. `settled` means that each has been tried, and some failed. */
  async stageImages(): Promise<"ready" | "busy" | "settled"> {
    const { site, record } = this;
    if (unstagedContainers(record.pod, record.facts.images).length === 0) return "ready";
    if (!usesImages(launcherOf(site, record.pod, record.facts))) return "ready";
    this.#staging ??= new ImageStaging(site, record, this.wake);
    this.#staging.advance();
    return this.#staging.hasTried ? "settled" : "busy";
  }

  async step(): Promise<void> {
    const { site, record } = this;
    // A job that may exist already must be found, whatever became of its images or of the limits since.
    const mayExist = record.facts.submitBegan === true && !this.#wasRefused;
    if (!mayExist && (await this.stageImages()) !== "ready") {
      site.gate.leave(this);
      return record.showWaiting({ containers: this.#staging?.waiting });
    }
    if (!site.gate.mayPass(this, mayExist)) {
      const limit = {
        reason: "JobLimitReached",
        message: `waiting for one of ${site.config.maxQueuedJobs} jobs to end`,
      };
      return record.showWaiting(this.#obstacle ?? (site.gate.isFull ? limit : {}));
    }
    try {
      await this.#submit();
    } catch (error) {
      this.#tryLater(messageOf(error));
    }
  }

  /** The pod has a job after all. */
  adopt(): void {
    this.unanswered = undefined;
    this.site.gate.hold(this);
  }

  stop(): void {
    this.#staging?.stop();
    this.site.gate.leave(this);
  }

  async #submit(): Promise<void> {
    const { site, record } = this;
    this.#wasRefused = false;
    const { attempt, outcome, revision } = await submit(site, record, this.#refusedAttempt);
    // Files that travel with the job may have left with an earlier podferry's attempt.
    this.sentRevision = site.route === "transfer" ? 0 : revision;
    switch (outcome.outcome) {
      case "accepted":
        await record.change(() => ({ jobId: outcome.id }));
        record.announce({ type: "Normal", reason: "JobSubmitted", message: `Submitted job ${outcome.id}` });
        return site.gate.hold(this);
      case "retry":
        [this.#refusedAttempt, this.#wasRefused] = [attempt, true];
        return this.#tryLater(outcome.message);
      case "invalid":
        record.announce({ type: "Warning", reason: "JobRejected", message: outcome.message });
        return record.cutShort({ reason: "JobRejected", message: outcome.message });
      case "unknown":
        this.unanswered = { atMs: Date.now(), message: outcome.message };
        return site.gate.hold(this);
    }
  }

  #tryLater(message: string): void {
    const obstacle = { reason: "SubmitDelayed", message };
    if (message !== this.#obstacle?.message) this.record.announce({ type: "Warning", ...obstacle });
    this.#obstacle = obstacle;
    this.record.showWaiting(obstacle);
    this.site.gate.turnAway(this);
    this.wake();
  }
}
