import { messageOf, type PodStatus, type Provider, SetupError } from "@podferry/core";
import { endedStatus, isTerminal, rejectedStatus } from "@podferry/core/status";
import { unlessMissing } from "@podferry/system/files";
import type { HostPort } from "@podferry/system/host-port";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import { timerDelay } from "@podferry/system/waiting";
import { checkRegularly } from "../check-regularly.ts";
import { DESIRED_FILE, type DesiredState, parseDesired, REVISION_FILE } from "../protocol/job-directory.ts";
import { blockageOf, blocksSandbox } from "./blockage.ts";
import { eventFilter } from "./event-filter.ts";
import { JOB_LOG } from "./job-log.ts";
import { PodLogs } from "./log-copies.ts";
import { Reporter } from "./reporter.ts";
import type { PodDirectory } from "./transport.ts";
import { publishUsage } from "./usage.ts";

const DESIRED_POLL_MS = 1000;

/** Nothing, if the pod is not this runner's to run. */
export async function claimPod(dir: PodDirectory): Promise<HostedPod | undefined> {
  const text = (await unlessMissing(dir.claim())) ? await dir.files.read(DESIRED_FILE) : undefined;
  if (!dir.isLive) await dir.files.remove(DESIRED_FILE);
  return text === undefined ? undefined : new HostedPod(parseDesired(text), dir);
}

/** One pod from its first container to its final status, following the desired state meanwhile. */
export class HostedPod {
  readonly logs: PodLogs;
  readonly #uid: string;
  readonly #reporter: Reporter;
  readonly #turns = new KeyedQueue();
  #provider: Provider | undefined;
  #isStopping = false;
  #hasEnded = false;
  #sandboxWarning: string | undefined;
  #blockedTimer: NodeJS.Timeout | undefined;
  #givenUp: string | undefined;

  constructor(
    public desired: DesiredState,
    readonly dir: PodDirectory,
  ) {
    this.#uid = desired.input.pod.metadata.uid;
    this.logs = new PodLogs(dir.files, JOB_LOG);
    this.#reporter = new Reporter(this.#uid, dir, JOB_LOG);
  }

  /** The scheduler wants its slot back. It has often signalled the containers too, which must not be restarted. */
  interrupt(cause: { readonly isOutOfTime?: true } = {}): void {
    this.logs.hurry();
    this.#reporter.jobIsEnding();
    if (this.#isStopping || this.#hasEnded) return;
    this.#isStopping = true;
    this.#reporter.change({ interrupted: true, ...cause });
    this.#provider?.delete(this.#uid).catch(() => {});
  }

  /** Returns once the final status is published, and the pod's files are gone. */
  async run(host: Promise<{ readonly provider: Provider; readonly relay: readonly string[] }>): Promise<PodStatus> {
    const status = await host
      .then(({ provider, relay }) => this.#supervise(provider, relay))
      .catch((error) => {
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
      ?.forget(this.#uid)
      .catch((error) => JOB_LOG.warn({ error: messageOf(error) }, "cannot clean up"));
    await Promise.all([this.#reporter.finish({ status }), removing]);
    return status;
  }

  routerIsAt(router: HostPort): void {
    if (this.desired.input.network?.cluster) this.#reporter.change({ router });
  }

  desire(desired: DesiredState): Promise<void> {
    return this.#turns.run("", async () => {
      if (!this.#provider) throw new Error("the pod has not begun yet");
      if (desired.revision <= this.#reporter.revision || this.#hasEnded) return;
      // The old image's container may still be starting.
      this.desired = { ...desired, images: { ...this.desired.images, ...desired.images } };
      if (desired.deletion) {
        this.#isStopping = true;
        await this.#provider.delete(this.#uid, desired.deletion);
      }
      await this.#provider.update(desired.input);
      this.#reporter.change({ revision: desired.revision });
    });
  }

  async #supervise(provider: Provider, relay: readonly string[]): Promise<PodStatus> {
    const { input, deletion, revision } = this.desired;
    const uid = this.#uid;
    this.#reporter.change({ revision, relay });
    if (deletion || this.#isStopping) return endedStatus(input.pod, undefined, { atMs: Date.now(), deleted: true });
    const isNew = eventFilter(this.desired);
    const usage = publishUsage(provider, uid, this.dir.files);
    const ended = new Promise<PodStatus>((resolve) => {
      provider.watch((change) => {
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
    const result = await provider.create(input);
    if (result.outcome === "refused") return rejectedStatus(input.pod, result.refusals, Date.now());
    this.#provider = provider;
    if (this.#isStopping) await provider.delete(uid);
    const polling = { intervalMs: DESIRED_POLL_MS, dir: this.dir.localDir, onlyFile: REVISION_FILE };
    const stopPolling = this.dir.isLive ? checkRegularly(() => this.#poll(), polling) : undefined;
    const status = await ended;
    stopPolling?.();
    usage.stop();
    clearTimeout(this.#blockedTimer);
    return this.#givenUp ? { ...status, phase: "Failed", reason: "JobCouldNotStart", message: this.#givenUp } : status;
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
        this.#givenUp = `nothing could run for ${seconds} s, so the job was given back: ${blockage()}`;
        this.#isStopping = true;
        this.#provider?.delete(this.#uid).catch(() => {});
      },
      timerDelay(seconds * 1000),
    );
  }

  async #poll(): Promise<void> {
    const { files } = this.dir;
    if (!(Number(await files.read(REVISION_FILE)) > this.#reporter.revision)) return;
    const text = await files.read(DESIRED_FILE);
    if (text !== undefined) await this.desire(parseDesired(text));
  }
}
