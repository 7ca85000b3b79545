import { messageOf } from "@podferry/core";
import { DEADLINE_EXCEEDED, isTerminal } from "@podferry/core/status";
import { type JobReport, NewerFormatError, parseNote, parseReport } from "@podferry/job-runner/protocol";
import { JOB_STDERR, type Job } from "../schedulers/scheduler.ts";
import { type EndedState, type Explanation, explainEnding } from "./ending.ts";
import { JobCourier } from "./job-courier.ts";
import { graceOf } from "./job-script.ts";
import type { JobStarter } from "./job-starter.ts";
import type { PodRecord } from "./pod-record.ts";
import type { Site } from "./site.ts";

/** Joins what the runner reports and what the scheduler says into the pod's status. */
export class JobFollower {
  #incoming: JobReport | undefined;
  #job: Job | undefined;
  /** Queries in a row that found the job over or unknown. */
  #timesGone = 0;
  #goneSinceMs = 0;
  #runnerHasClaim = false;
  #fetchProblem: string | undefined;
  readonly #courier: JobCourier;

  constructor(
    private readonly site: Site,
    private readonly record: PodRecord,
    private readonly starter: JobStarter,
  ) {
    this.#courier = new JobCourier(site, record, starter);
  }

  receive(report: JobReport): void {
    // A file says more than the job attribute of the same number.
    if (report.sequence >= (this.#incoming?.sequence ?? 0)) this.#incoming = report;
  }

  /** Returns whether that is news. */
  observe(job: Job | undefined): boolean {
    const before = this.#job;
    this.#job = job && { ...job, note: undefined };
    const isGone = job === undefined || (job.state.phase === "ended" && !job.state.stopping);
    this.#timesGone = isGone ? this.#timesGone + 1 : 0;
    if (this.#timesGone === 1) this.#goneSinceMs = Date.now();
    const noted = this.#readNote(job?.note);
    if (noted) this.receive(noted);
    return isGone || noted !== undefined || JSON.stringify(before?.state) !== JSON.stringify(job.state);
  }

  /** Returns when to step again, if nothing else happens first. */
  async step(): Promise<number | undefined> {
    const { record, starter } = this;
    const steppedAtMs = Date.now();
    if (this.#job && record.facts.jobId === undefined) {
      const { id } = this.#job;
      await record.change(() => ({ jobId: id }));
      starter.adopt();
    }
    const wasSilent = !record.facts.report;
    await this.#absorbReport();
    if (wasSilent && record.facts.report) this.#noteSignOfLife();
    if (!record.facts.final && !record.facts.report) await this.#callOffIfDue();
    if (!record.facts.final && !starter.hasSubmitted && !record.facts.calledOff) await starter.step();
    if (!record.facts.final && this.#timesGone > 0) await this.#conclude();
    if (record.facts.final) return undefined;
    if (starter.hasSubmitted || record.facts.report) {
      if (!record.facts.report) record.showWaiting(this.#describeWait());
      if (this.#timesGone === 0) await this.#courier.step();
    }
    const times = [record.facts.report ? undefined : this.#deadlineMs(), this.#courier.stuckMs];
    const ahead = times.filter((time): time is number => time !== undefined && time > steppedAtMs);
    return ahead.length > 0 ? Math.min(...ahead) : undefined;
  }

  /** Queries that missed the job of an unanswered submit before it appeared do not show that it has gone. */
  #noteSignOfLife(): void {
    if (this.record.facts.jobId === undefined && !this.#job) this.#timesGone = 0;
  }

  #readNote(note: string | undefined): JobReport | undefined {
    try {
      const report = note === undefined ? undefined : parseNote(note);
      return report && report.sequence > (this.record.facts.report?.sequence ?? 0) ? report : undefined;
    } catch (error) {
      this.site.context.log.warn({ uid: this.record.uid, cause: messageOf(error) }, "cannot read a job's status");
      return undefined;
    }
  }

  async #absorbReport({ areFilesBack = this.site.route !== "transfer" } = {}): Promise<void> {
    const { record } = this;
    const incoming = this.#incoming;
    if (incoming) await record.absorb(incoming);
    if (this.#incoming === incoming) this.#incoming = undefined;
    const { report, deletion, calledOff } = record.facts;
    if (!report || !isTerminal(report.status) || !areFilesBack) return;
    // The job's id is still to be learned from the submit's claim, and is needed to clean up.
    if (!this.starter.hasSubmitted && !calledOff) return;
    if (!report.interrupted || deletion) await record.finish(report.status);
    else if (calledOff) await record.cutShort(calledOff);
  }

  #deadlineMs(): number | undefined {
    const seconds = this.record.pod.spec.activeDeadlineSeconds;
    return seconds === undefined ? undefined : this.record.facts.startedAtMs + seconds * 1000;
  }

  #reasonToCallOff(): Explanation | undefined {
    if (this.record.facts.deletion) return {};
    if (Date.now() >= (this.#deadlineMs() ?? Number.POSITIVE_INFINITY)) return DEADLINE_EXCEEDED;
    const { unanswered } = this.starter;
    const seconds = this.site.config.submitTimeoutSeconds;
    if (!unanswered || this.#timesGone === 0 || Date.now() < unanswered.atMs + seconds * 1000) return undefined;
    const message = `the submit got no answer (${unanswered.message}), and no job appeared in ${seconds} s`;
    return { reason: "SubmitOutcomeUnknown", message: `${message}; one that appears later will not run the pod` };
  }

  /** Ends a pod whose job has not been heard from. The run claim settles the race with a job that is just starting. */
  async #callOffIfDue(): Promise<void> {
    const { site, record } = this;
    const why = this.#reasonToCallOff();
    if (!why || this.#runnerHasClaim || record.facts.calledOff) return;
    if (!record.facts.submitBegan) return record.cutShort(why);
    if (site.route === "transfer") {
      await site.scheduler.cancelPod(record.uid);
      return record.change(() => ({ calledOff: why }), { sync: true });
    }
    this.#runnerHasClaim = !(await (await site.agent.link()).call("revoke", record.uid));
    if (this.#runnerHasClaim) this.#noteSignOfLife();
    else await record.cutShort(why);
  }

  #describeWait(): Explanation {
    const { jobId } = this.record.facts;
    const state = this.#job?.state;
    if (jobId === undefined) return { reason: "SubmitUnanswered", message: this.starter.unanswered?.message };
    const progress = state?.phase === "queued" ? `is queued: ${state.reason}` : state ? "is starting" : "is queued";
    return { reason: "JobQueued", message: `job ${jobId} ${progress}` };
  }

  /** The scheduler has no live job for the pod. That alone never means success. */
  async #conclude(): Promise<void> {
    const { site, record } = this;
    const { jobId } = record.facts;
    const mayYetAppear = jobId === undefined && !record.facts.report && !this.#runnerHasClaim;
    if (mayYetAppear && !record.facts.calledOff) return;
    const state = this.#job?.state as EndedState | undefined;
    const link = await site.agent.link();
    if (state?.reason === "JobExited" && state.needsCancel && jobId !== undefined) await this.#fetchOutput(jobId);
    for (const { text } of await link.call("reports", [record.uid])) this.#receiveLast(text);
    await this.#absorbReport({ areFilesBack: true });
    if (record.facts.final || this.#mayYetReport(state)) return;
    if (record.facts.calledOff) return record.cutShort(record.facts.calledOff);
    // A held or requeued job could otherwise start the pod after it has been called Failed.
    if (!record.facts.report) await link.call("revoke", record.uid);
    const stderr = await link.call("tail", { uid: record.uid, file: JOB_STDERR });
    const why = explainEnding({
      jobId,
      state,
      hasRun: record.facts.report !== undefined,
      wasInterrupted: record.facts.report?.interrupted === true,
      stderr,
      written: site.scheduler.endFromOutput?.(stderr),
    });
    record.announce({ type: "Warning", reason: why.reason ?? "JobLost", message: why.message ?? "" });
    await record.cutShort(why);
  }

  /** The pod waits for output that cannot be fetched, since ending would remove it. Only a delete gives it up. */
  async #fetchOutput(jobId: string): Promise<void> {
    try {
      await this.site.scheduler.fetchOutput?.(jobId);
    } catch (error) {
      const message = messageOf(error);
      if (message !== this.#fetchProblem)
        this.record.announce({ type: "Warning", reason: "OutputNotFetched", message });
      this.#fetchProblem = message;
      if (!this.record.facts.deletion) throw error;
    }
  }

  /** A report that a dying node tore counts as none. One of a newer format leaves the pod as it is. */
  #receiveLast(text: string): void {
    try {
      this.receive(parseReport(text));
    } catch (error) {
      if (error instanceof NewerFormatError) throw error;
    }
  }

  /** A shared file system can show the last report late, and a scheduler can call a job over while it still stops. */
  #mayYetReport(state: EndedState | undefined): boolean {
    const { report, calledOff } = this.record.facts;
    if (!report) return this.#timesGone < 2 && !calledOff && (state === undefined || state.reason === "JobExited");
    if (isTerminal(report.status)) return false;
    const stopMs = report.interrupted && state?.needsCancel ? graceOf(this.record.pod) * 1000 : 0;
    return this.#timesGone < 2 || Date.now() < this.#goneSinceMs + stopMs;
  }
}
