import { messageOf, type PodStatus, type Provider } from "@podferry/core";
import { removeTree } from "@podferry/system/files";
import { type DesiredState, WIND_UP_SECONDS } from "../protocol/job-directory.ts";
import { openEngine } from "./engine.ts";
import type { HostedPod } from "./hosted-pod.ts";
import { JOB_LOG } from "./job-log.ts";
import { serveRemoteExec } from "./remote-exec.ts";
import { makeScratchDir, removeIfKilled } from "./scratch.ts";
import { untilOutOfTime } from "./time-limit.ts";
import type { Transport } from "./transport.ts";

interface Engine {
  readonly provider: Provider;
  /** Run inside the job, this connects its standard input and output to the runner. */
  readonly relay: readonly string[];
  close(): Promise<void>;
}

/** One engine and one socket serve all of a runner's pods. Make it first, since it takes the scheduler's signals. */
export class JobHost {
  readonly #pods = new Map<string, HostedPod>();
  #engine: Promise<Engine> | undefined;
  #remover: ReturnType<typeof removeIfKilled> | undefined;
  /** The job is ending, or can run nothing on this machine. */
  isSpent = false;
  /** podferry asks for SIGUSR2 as a warning of the time limit, and some sites send SIGUSR1. */
  readonly warned = new Promise((resolve) => process.on("SIGUSR1", resolve).on("SIGUSR2", resolve));

  constructor(private readonly transport: Transport) {
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => this.#interrupt());
  }

  /** Returns once the pod's final status is published. */
  async run(pod: HostedPod): Promise<PodStatus> {
    this.#pods.set(pod.uid, pod);
    if (this.isSpent) pod.interrupt();
    this.#engine ??= this.#open(pod.desired);
    this.#engine.catch(() => {
      this.isSpent = true;
    });
    this.#remover?.add(pod.uid);
    return pod.run(this.#engine).finally(() => this.#pods.delete(pod.uid));
  }

  /** Stops the pods in time for their grace periods. Only Slurm needs that. */
  async stopBeforeTimeLimit(): Promise<void> {
    if (!process.env.SLURM_JOB_ID) return;
    const graceSeconds = (): number =>
      Math.max(0, ...[...this.#pods.values()].map(({ pod }) => pod.spec.terminationGracePeriodSeconds ?? 30));
    await untilOutOfTime(process.env.SLURM_JOB_ID, () => graceSeconds() + WIND_UP_SECONDS);
    this.#interrupt({ isOutOfTime: true });
  }

  async close(): Promise<void> {
    await this.#engine?.then(
      ({ close }) => close().catch((error) => JOB_LOG.warn({ error: messageOf(error) }, "cannot clean up")),
      // Each pod's status has the cause.
      () => {},
    );
  }

  #interrupt(cause?: { readonly isOutOfTime: true }): void {
    this.isSpent = true;
    for (const pod of this.#pods.values()) pod.interrupt(cause);
  }

  async #open(first: DesiredState): Promise<Engine> {
    const stateDir = makeScratchDir(first.launch.scratchDir);
    const remover = removeIfKilled(stateDir);
    this.#remover = remover;
    const provider = await openEngine(stateDir, first, this.#pods, this.transport);
    const drainSessions = await serveRemoteExec(stateDir, provider, this.#pods);
    return {
      provider,
      relay: [process.execPath, process.argv[1] ?? "", "relay", stateDir],
      async close() {
        await provider.close();
        await removeTree(stateDir);
        remover.dismiss();
        await drainSessions();
      },
    };
  }
}
