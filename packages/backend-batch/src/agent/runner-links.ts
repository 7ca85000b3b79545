import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, ProviderError } from "@podferry/core";
import { Link, type RunnerApi } from "@podferry/job-runner/protocol";
import type { BatchScheduler } from "../schedulers/scheduler.ts";
import type { AgentConnection } from "./agent-connection.ts";

const IDLE_MS = 30_000;
/** A runner can report before the schedd has learned where its job runs. */
const NOT_YET = /-auto-retry/;
const NOT_YET_PAUSE_MS = 500;
const NOT_YET_PATIENCE_MS = 20_000;
const WAYS_IN = { slurm: "srun --overlap", htcondor: "condor_ssh_to_job" } as const;

/** Connections into running jobs. Each is a job step that the site accounts for, so sessions share one while it lasts. */
export class RunnerLinks {
  readonly #open = new Map<string, Promise<Link<RunnerApi>>>();

  constructor(
    private readonly agent: AgentConnection,
    private readonly scheduler: BatchScheduler,
  ) {}

  async to(jobId: string, relay: readonly string[]): Promise<Link<RunnerApi>> {
    const forget = (): void => {
      if (this.#open.get(jobId) === opening) this.#open.delete(jobId);
    };
    const opening = this.#open.get(jobId) ?? this.#reachInPatiently(jobId, relay, forget);
    this.#open.set(jobId, opening);
    opening.catch(forget);
    return opening;
  }

  async #reachInPatiently(jobId: string, relay: readonly string[], onClose: () => void): Promise<Link<RunnerApi>> {
    for (const giveUpMs = Date.now() + NOT_YET_PATIENCE_MS; ; await sleep(NOT_YET_PAUSE_MS)) {
      let isUp = false;
      const link = await this.#reachIn(jobId, relay, () => isUp && onClose());
      try {
        await link.call("ping", null);
        isUp = true;
        return link;
      } catch (error) {
        if (!NOT_YET.test(messageOf(error)) || Date.now() > giveUpMs) throw error;
      }
    }
  }

  async #reachIn(jobId: string, relay: readonly string[], onClose: () => void): Promise<Link<RunnerApi>> {
    await this.scheduler.prepare();
    const pipe = await (await this.agent.link()).stream("pipe", this.scheduler.reachIn(jobId, relay));
    const link = new Link<RunnerApi>(pipe, pipe);
    const timer = setInterval(() => link.isIdle && pipe.destroy(), IDLE_MS).unref();
    pipe.once("end", () => pipe.destroy());
    pipe.once("close", () => {
      clearInterval(timer);
      onClose();
      const cause = pipe.errored ? messageOf(pipe.errored) : "the job has ended";
      const message = `cannot reach into job ${jobId} with ${WAYS_IN[this.scheduler.name]}, which a site may forbid: ${cause}`;
      link.fail(new ProviderError("unavailable", message));
    });
    return link;
  }
}
