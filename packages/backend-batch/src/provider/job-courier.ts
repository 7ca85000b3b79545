import { isTerminal } from "@podferry/core/status";
import { desiredFile } from "./desired-state.ts";
import type { JobStarter } from "./job-starter.ts";
import type { PodRecord } from "./pod-record.ts";
import type { Site } from "./site.ts";

/** Past the grace period, a runner that has not answered a delete is taken for stuck, and its job cancelled. */
const STUCK_AFTER_MS = 30_000;

/** Takes updates and the delete to a submitted job, by the best way that the site leaves open. */
export class JobCourier {
  #stopSent: "signal" | "cancel" | undefined;
  #deleteSentMs: number | undefined;

  constructor(
    private readonly site: Site,
    private readonly record: PodRecord,
    private readonly starter: JobStarter,
  ) {}

  get stuckMs(): number | undefined {
    const { deletion } = this.record.facts;
    if (!deletion || this.#deleteSentMs === undefined) return undefined;
    return Math.max(deletion.atMs, this.#deleteSentMs) + deletion.gracePeriodSeconds * 1000 + STUCK_AFTER_MS;
  }

  async step(): Promise<void> {
    const { site, record } = this;
    const { jobId, deletion } = record.facts;
    const canStop = deletion !== undefined && jobId !== undefined;
    const isSent = await this.#sendDesired().catch((error) => {
      if (!canStop || site.agent.problem) throw error;
      return false;
    });
    if (!canStop || this.#stopSent === "cancel") return;
    if (!isSent && !this.#stopSent) {
      // The quota is full, or the site lets nobody into a job. The runner takes the signal for a delete.
      await site.scheduler.terminate(jobId);
      this.#stopSent = "signal";
    }
    // A delete that an outage held up still gets its whole grace period.
    this.#deleteSentMs ??= Date.now();
    if (Date.now() >= (this.stuckMs ?? Number.POSITIVE_INFINITY)) {
      await site.cancel(jobId);
      this.#stopSent = "cancel";
    }
  }

  /** False if there is no way to. */
  async #sendDesired(): Promise<boolean> {
    const { site, record, starter } = this;
    // With the new image at hand, the runner restarts a container once and without an error.
    if (!record.facts.deletion && (await starter.stageImages()) === "busy") return false;
    const { facts } = record;
    const { report, jobId } = facts;
    if (Math.max(starter.sentRevision, report?.revision ?? 0) >= facts.revision) return true;
    if (isTerminal(report?.status)) return true;
    const file = desiredFile(site, facts, await record.readInput());
    if (site.route !== "transfer") await (await site.agent.link()).call("desire", file);
    else if (!report || jobId === undefined || !site.config.reachIn) return false;
    else await (await site.runners.to(jobId, report.relay)).call("desire", file.text);
    starter.sentRevision = file.revision;
    return true;
  }
}
