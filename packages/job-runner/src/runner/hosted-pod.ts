import { setTimeout as sleep } from "node:timers/promises";
import type { PodShare } from "@podferry/backend-local/runtime";
import { messageOf, type Pod, type PodInput, type PodStatus, type Provider, SetupError } from "@podferry/core";
import { GPU_RESOURCES } from "@podferry/core/admission";
import { hostIpOf } from "@podferry/core/driver";
import { containersOf, podRequests } from "@podferry/core/spec";
import { endedStatus, isTerminal, rejectedStatus, waitingStatus, withDisruption } from "@podferry/core/status";
import { unlessMissing } from "@podferry/system/files";
import type { HostPort } from "@podferry/system/host-port";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import { timerDelay } from "@podferry/system/waiting";
import { checkRegularly } from "../check-regularly.ts";
import {
  DESIRED_FILE,
  type DesiredState,
  type JobReport,
  parseDesired,
  REVISION_FILE,
} from "../protocol/job-directory.ts";
import { blockageOf, blocksSandbox } from "./blockage.ts";
import { eventFilter } from "./event-filter.ts";
import { JOB_LOG } from "./job-log.ts";
import { PodLogs } from "./log-copies.ts";
import { Reporter } from "./reporter.ts";
import type { PodDirectory } from "./transport.ts";
import { publishUsage } from "./usage.ts";

const DESIRED_POLL_MS = 1000;
const SIGNAL_MS = 50;

/** For a pod that shares its job. */
export interface Place {
  readonly reported?: Pick<JobReport, "job" | "host">;
  readonly share?: PodShare;
  /** The pod starts when this has resolved, with the inputs that its result gives, unless it is stopping by then. */
  readonly ready?: (pod: HostedPod) => Promise<(input: PodInput) => PodInput>;
}

interface Verdict {
  readonly reason: string;
  readonly message: string;
  /** The reason of its `DisruptionTarget`. */
  readonly disruption?: string;
}

/** Nothing, if the pod is not this runner's to run. */
export async function claimPod(dir: PodDirectory, place: Place = {}): Promise<HostedPod | undefined> {
  const text = (await unlessMissing(dir.claim())) ? await dir.files.read(DESIRED_FILE) : undefined;
  if (!dir.isLive) await dir.files.remove(DESIRED_FILE);
  return text === undefined ? undefined : new HostedPod(parseDesired(text), dir, place);
}

/** One pod from its first container to its final status, following the desired state meanwhile. */
export class HostedPod {
  readonly logs: PodLogs;
  readonly uid: string;
  readonly #reporter: Reporter;
  readonly #turns = new KeyedQueue();
  #provider: Provider | undefined;
  #isStopping = false;
  #hasEnded = false;
  #sandboxWarning: string | undefined;
  #blockedTimer: NodeJS.Timeout | undefined;
  #givenUp: Verdict | undefined;
  #complete = (input: PodInput): PodInput => input;
  #wasPurged = false;

  constructor(
    public desired: DesiredState,
    readonly dir: PodDirectory,
    private readonly place: Place,
  ) {
    this.uid = desired.input.pod.metadata.uid;
    this.logs = new PodLogs(dir.files, JOB_LOG);
    this.#reporter = new Reporter(this.uid, dir, JOB_LOG);
  }

  get pod(): Pod {
    return this.desired.input.pod;
  }

  get isStopping(): boolean {
    return this.#isStopping;
  }

  get share(): PodShare | undefined {
    const hasNoGpus = this.desired.hasOnlyRequestedGpus && !GPU_RESOURCES.some((name) => podRequests(this.pod)[name]);
    return hasNoGpus ? { ...this.place.share, gpus: [] } : this.place.share;
  }

  /** Stops the pod as for a delete, and fails it whatever its containers' exit codes are. */
  giveUp(verdict: Verdict): void {
    if (this.#isStopping || this.#hasEnded) return;
    this.#givenUp = verdict;
    this.#isStopping = true;
    this.#provider?.delete(this.uid).catch(() => {});
  }

  /** While `ready` waits. With a `hostIP` the pod counts as out of the queue, and so is given its address. */
  showWaiting(reason: string, message: string): void {
    const { input } = this.desired;
    const containers = Object.fromEntries(containersOf(input.pod).map(({ container }) => [container.name, { reason }]));
    const status = waitingStatus(input.pod, { startedAtMs: Date.now(), reason, message, containers });
    this.#reporter.change({ status: { ...status, hostIP: hostIpOf(input) } });
  }

  /** The scheduler wants its slot back. It has often signalled the containers too, which must not be restarted. */
  interrupt(cause: { readonly isOutOfTime?: true } = {}): void {
    this.logs.hurry();
    this.#reporter.jobIsEnding();
    if (this.#isStopping || this.#hasEnded) return;
    this.#isStopping = true;
    this.#reporter.change({ interrupted: true, ...cause });
    this.#provider?.delete(this.uid).catch(() => {});
  }

  /** Returns once the final status is published, and the pod's files are gone. */
  async run(host: Promise<{ readonly provider: Provider; readonly relay: readonly string[] }>): Promise<PodStatus> {
    this.#reporter.change({ ...this.place.reported });
    const status = await host
      .then(({ provider, relay }) => this.#supervise(provider, relay))
      .catch(async (error) => {
        // The scheduler's signal may be what broke the launch, and its handler has yet to run.
        await sleep(SIGNAL_MS);
        const message = error instanceof SetupError ? `${error.message}: ${error.fix}` : messageOf(error);
        const previous = this.#reporter.status.phase === undefined ? undefined : this.#reporter.status;
        return endedStatus(this.desired.input.pod, previous, { atMs: Date.now(), reason: "JobLaunchFailed", message });
      });
    this.#hasEnded = true;
    // podferry removes it too, but may be away for long.
    await this.dir.files.remove(DESIRED_FILE).catch(() => {});
    // The job of a pod that has ended is cancelled, and what it has not copied goes with it.
    if (this.desired.deletion) this.logs.hurry();
    await this.logs.finish();
    // Removing an unpacked image takes long, so the status does not wait for it.
    const removing = this.#provider
      ?.forget(this.uid)
      .catch((error) => JOB_LOG.warn({ error: messageOf(error) }, "cannot clean up"));
    await Promise.all([this.#reporter.finish({ status }), removing]);
    this.dir.close?.();
    return status;
  }

  routerIsAt(router: HostPort): void {
    this.#reporter.change({ router });
  }

  desire(desired: DesiredState): Promise<void> {
    return this.#turns.run("", async () => {
      if (desired.revision <= this.#reporter.revision || this.#hasEnded) return;
      // The old image's container may still be starting.
      this.desired = { ...desired, images: { ...this.desired.images, ...desired.images } };
      if (desired.deletion) {
        this.#isStopping = true;
        await this.#provider?.delete(this.uid, desired.deletion);
      }
      await this.#provider?.update(this.#complete(desired.input));
      this.#reporter.change({ revision: desired.revision });
    });
  }

  async #supervise(provider: Provider, relay: readonly string[]): Promise<PodStatus> {
    this.#reporter.change({ revision: this.desired.revision, relay });
    this.#isStopping ||= this.desired.deletion !== undefined;
    const polling = { intervalMs: DESIRED_POLL_MS, dir: this.dir.localDir, onlyFile: REVISION_FILE };
    const stopPolling = this.dir.isLive ? checkRegularly(() => this.#poll(), polling) : undefined;
    try {
      this.#complete = (await this.place.ready?.(this)) ?? this.#complete;
      const status = this.#isStopping
        ? endedStatus(this.pod, undefined, { atMs: Date.now(), deleted: true })
        : await this.#untilEnded(provider);
      if (!this.#givenUp) return status;
      const { disruption, ...why } = this.#givenUp;
      const failed = { ...status, phase: "Failed", ...why };
      return disruption ? withDisruption(failed, disruption, Date.now()) : failed;
    } finally {
      stopPolling?.();
      clearTimeout(this.#blockedTimer);
    }
  }

  async #untilEnded(provider: Provider): Promise<PodStatus> {
    const { uid } = this;
    const isNew = eventFilter(this.desired);
    const usage = publishUsage(provider, uid, this.dir.files);
    let stopWatching = (): void => {};
    const ended = new Promise<PodStatus>((resolve) => {
      stopWatching = provider.watch((change) => {
        if (change.type === "event" && change.event.uid === uid) {
          if (blocksSandbox(change.event)) this.#sandboxWarning = change.event.message;
          if (isNew(change.event)) this.#reporter.addEvent(change.event);
          this.#watchBlockage();
        }
        if (change.type !== "status" || change.pod.uid !== uid) return;
        this.#hasEnded = isTerminal(change.pod.status);
        if (this.#hasEnded) return resolve(change.pod.status);
        this.#reporter.change({ status: change.pod.status });
        this.#watchBlockage();
        if (this.dir.isLive) usage.soon();
      });
    });
    try {
      const refusals = await this.#turns.run("", async () => {
        const result = await provider.create(this.#complete(this.desired.input));
        if (result.outcome === "refused") return result.refusals;
        this.#provider = provider;
        if (this.#isStopping) await provider.delete(uid, this.desired.deletion);
        return undefined;
      });
      return refusals ? rejectedStatus(this.pod, refusals, Date.now()) : await ended;
    } finally {
      stopWatching();
      usage.stop();
    }
  }

  /** A kubelet would wait for ever, but here the wait holds a machine that others queue for. */
  #watchBlockage(): void {
    const blockage = (): string | undefined =>
      this.#isStopping
        ? undefined
        : blockageOf(this.desired.input.pod.spec, this.#reporter.status, this.#sandboxWarning);
    const seconds = this.desired.launch.startTimeoutSeconds;
    if (seconds === undefined || blockage() === undefined) {
      clearTimeout(this.#blockedTimer);
      this.#blockedTimer = undefined;
      return;
    }
    this.#blockedTimer ??= setTimeout(
      () => {
        if (blockage() === undefined) return;
        const message = `nothing could run for ${seconds} s, so the job was given back: ${blockage()}`;
        this.giveUp({ reason: "JobCouldNotStart", message });
      },
      timerDelay(seconds * 1000),
    );
  }

  async #poll(): Promise<void> {
    const { files } = this.dir;
    const revision = await files.read(REVISION_FILE);
    // The purge has taken the report too.
    if (this.#wasPurged && revision !== undefined) this.#reporter.change({});
    this.#wasPurged = revision === undefined;
    if (!(Number(revision) > this.#reporter.revision)) return;
    const text = await files.read(DESIRED_FILE);
    if (text !== undefined) await this.desire(parseDesired(text));
  }
}
