import { messageOf, type PodStatus, type Provider } from "@podferry/core";
import { endedStatus, isTerminal, rejectedStatus } from "@podferry/core/status";
import { removeTree } from "@podferry/system/files";
import { DESIRED_FILE, type DesiredState, parseDesired, REVISION_FILE } from "../protocol/job-directory.ts";
import { checkRegularly } from "../wakeups.ts";
import { openEngine } from "./engine.ts";
import { JOB_LOG } from "./job-log.ts";
import { newsFilter } from "./news.ts";
import { serveReachIn } from "./reach-in.ts";
import type { Reporter } from "./reporter.ts";
import type { Route } from "./route.ts";
import { makeScratchDir, removeIfKilled } from "./scratch.ts";
import { publishUsage } from "./usage.ts";

const DESIRED_POLL_MS = 1000;

/** One pod from its first container to its final status, following the desired state meanwhile. */
export class PodRun {
  readonly #uid: string;
  #desired: DesiredState;
  #provider: Provider | undefined;
  #applying: Promise<unknown> = Promise.resolve();
  #isStopping = false;
  #hasEnded = false;
  cleanUp = async (): Promise<void> => {};
  drainSessions = async (): Promise<void> => {};

  constructor(
    desired: DesiredState,
    private readonly route: Route,
    private readonly reporter: Reporter,
  ) {
    this.#uid = desired.input.pod.metadata.uid;
    this.#desired = desired;
  }

  /** The scheduler wants its slot back. It has often signalled the containers too, which must not be restarted. */
  interrupt(): void {
    if (this.#isStopping || this.#hasEnded) return;
    this.#isStopping = true;
    this.reporter.change({ interrupted: true });
    this.#provider?.delete(this.#uid).catch(() => {});
  }

  /** Returns the final status. Removing an unpacked image takes long, so that is left to `cleanUp`. */
  async run(): Promise<PodStatus> {
    const stateDir = makeScratchDir(this.#desired.launch.scratchDir);
    const dismissRemover = removeIfKilled(stateDir, this.#uid);
    process.chdir(stateDir);
    const provider = await openEngine(stateDir, () => this.#desired, this.route, JOB_LOG);
    const desire = (text: string): Promise<void> => this.#apply(parseDesired(text));
    this.drainSessions = await serveReachIn({ uid: this.#uid, provider, localDir: this.route.localDir, desire });
    this.reporter.change({ relay: [process.execPath, process.argv[1] ?? "", "relay", stateDir] });
    this.cleanUp = () =>
      this.#cleanUp(provider, stateDir).then(dismissRemover, (error) =>
        JOB_LOG.warn({ error: messageOf(error) }, "cannot clean up"),
      );
    return this.#supervise(provider);
  }

  async #cleanUp(provider: Provider, stateDir: string): Promise<void> {
    await provider.forget(this.#uid);
    await provider.close();
    process.chdir("/");
    await removeTree(stateDir);
  }

  async #supervise(provider: Provider): Promise<PodStatus> {
    const { input, deletion, revision } = this.#desired;
    if (deletion || this.#isStopping) return endedStatus(input.pod, undefined, { atMs: Date.now(), deleted: true });
    const isNews = newsFilter(this.#desired);
    const usage = publishUsage(provider, this.route.files);
    const ended = new Promise<PodStatus>((resolve) => {
      provider.watch((notice) => {
        if (notice.type === "event" && isNews(notice.event)) this.reporter.addEvent(notice.event);
        if (notice.type !== "status") return;
        this.#hasEnded = isTerminal(notice.pod.status);
        if (this.#hasEnded) return resolve(notice.pod.status);
        this.reporter.change({ status: notice.pod.status });
        if (this.route.isLive) usage.soon();
      });
    });
    this.reporter.change({ revision });
    const result = await provider.create(input);
    if (result.outcome === "refused") return rejectedStatus(input.pod, result.refusals, Date.now());
    this.#provider = provider;
    if (this.#isStopping) await provider.delete(this.#uid);
    const polling = { intervalMs: DESIRED_POLL_MS, dir: this.route.localDir, onlyFile: REVISION_FILE };
    const stopPolling = this.route.isLive ? checkRegularly(() => this.#poll(), polling) : undefined;
    const status = await ended;
    stopPolling?.();
    usage.stop();
    return status;
  }

  async #poll(): Promise<void> {
    const { files } = this.route;
    if (!(Number(await files.read(REVISION_FILE)) > this.reporter.revision)) return;
    const text = await files.read(DESIRED_FILE);
    if (text !== undefined) await this.#apply(parseDesired(text));
  }

  #apply(desired: DesiredState): Promise<void> {
    const applied = this.#applying.then(async () => {
      if (!this.#provider) throw new Error("the pod has not begun yet");
      if (desired.revision <= this.reporter.revision) return;
      // The old image's container may still be starting.
      this.#desired = { ...desired, images: { ...this.#desired.images, ...desired.images } };
      if (desired.deletion) {
        this.#isStopping = true;
        await this.#provider.delete(this.#uid, desired.deletion);
      }
      await this.#provider.update(desired.input);
      this.reporter.change({ revision: desired.revision });
    });
    this.#applying = applied.catch(() => {});
    return applied;
  }
}
