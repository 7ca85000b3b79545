import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, ProviderError } from "@podferry/core";
import type { JobReport, RunnerApi } from "@podferry/job-runner/protocol";
import { Link } from "@podferry/transport/link";
import type { BatchScheduler } from "../schedulers/scheduler.ts";
import type { AgentConnection } from "./agent-connection.ts";

const IDLE_MS = 30_000;
/** A delete may be waiting for the way in, and can use a signal instead. */
const ANSWER_MS = 60_000;
/** A runner can report before the schedd has learned where its job runs. */
const NOT_YET = /-auto-retry/;
const NOT_YET_PAUSE_MS = 500;
const NOT_YET_PATIENCE_MS = 20_000;
const WAYS_IN = { slurm: "srun --overlap", htcondor: "condor_ssh_to_job" } as const;

type Runner = Pick<JobReport, "relay" | "host">;

/** Connections into running jobs. Each is a job step that the site accounts for, so sessions share one while it lasts. */
export class RunnerLinks {
  readonly #open = new Map<string, Promise<Link<RunnerApi>>>();

  constructor(
    private readonly agent: AgentConnection,
    private readonly scheduler: BatchScheduler,
  ) {}

  async to(jobId: string, runner: Runner): Promise<Link<RunnerApi>> {
    // Each member of a gang has its own.
    const key = JSON.stringify([jobId, runner.host, runner.relay]);
    const forget = (): void => {
      if (this.#open.get(key) === opening) this.#open.delete(key);
    };
    const opening = this.#open.get(key) ?? this.#connectPatiently(jobId, runner, forget);
    this.#open.set(key, opening);
    opening.catch(forget);
    return opening;
  }

  async #connectPatiently(jobId: string, runner: Runner, onClose: () => void): Promise<Link<RunnerApi>> {
    for (const giveUpMs = Date.now() + NOT_YET_PATIENCE_MS; ; await sleep(NOT_YET_PAUSE_MS)) {
      try {
        return await this.#connect(jobId, runner, onClose);
      } catch (error) {
        if (!NOT_YET.test(messageOf(error)) || Date.now() > giveUpMs) throw error;
      }
    }
  }

  /** Resolves once the runner has answered. `onClose` is called only after that. */
  async #connect(jobId: string, runner: Runner, onClose: () => void): Promise<Link<RunnerApi>> {
    const failure = (cause: unknown): ProviderError =>
      new ProviderError(
        "unavailable",
        `cannot reach into job ${jobId} with ${WAYS_IN[this.scheduler.name]}, which a site may forbid: ${messageOf(cause)}`,
      );
    await this.scheduler.prepare();
    const pipe = await (await this.agent.link())
      .stream("pipe", this.scheduler.remoteExec(jobId, runner.relay, runner.host))
      .catch((error: unknown) => Promise.reject(failure(error)));
    const link = new Link<RunnerApi>(pipe, pipe);
    let isUp = false;
    const idleness = setInterval(() => link.isIdle && pipe.destroy(), IDLE_MS).unref();
    const silence = setTimeout(() => pipe.destroy(new Error(`no answer in ${ANSWER_MS / 1000} s`)), ANSWER_MS).unref();
    pipe.once("end", () => pipe.destroy());
    pipe.once("close", () => {
      clearInterval(idleness);
      if (isUp) onClose();
      link.fail(failure(pipe.errored ?? "the job has ended"));
    });
    await link.call("ping", null).finally(() => clearTimeout(silence));
    isUp = true;
    return link;
  }
}
