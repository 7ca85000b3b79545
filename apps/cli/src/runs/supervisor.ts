import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { type Logger, messageOf, type Provider, SetupError, type WatchEvent } from "@podferry/core";
import { openBackend, reportsIn, WorkQueue } from "@podferry/provider-kit";
import { ifPossible } from "@podferry/system/if-possible";
import { onTransfer, type Transfer } from "@podferry/system/transfers";
import { untilAborted } from "@podferry/system/waiting";
import type { Config } from "../config/load.ts";
import { EXIT } from "../exit.ts";
import { note } from "../print/terminal.ts";
import { traced } from "../tracing/traced.ts";
import { previewAll, refusalOf, requireReachable } from "./admission.ts";
import type { RunContext } from "./context.ts";
import { type Deletion, deletionOf } from "./deletion.ts";
import { openNetwork } from "./network.ts";
import { PodSync } from "./pod-sync.ts";
import { type Change, isSweep, MOST_EVENTS, type RunDefinition, type RunState } from "./record.ts";
import type { RunDir } from "./run-dir.ts";
import { WorkloadSync } from "./workload-sync.ts";

const HEALTH_INTERVAL_MS = 5000;
/** A Job's step looks at all of its pods, so changes that come together share one. */
const SETTLE_MS = 20;

/** Locks the directory. */
export function openProvider(
  dir: RunDir,
  config: Config,
  claims: RunDefinition["claims"],
  log: Logger,
): Promise<Provider> {
  const volumes = { claims: { ...claims, ...config.settings.volumes.claims } };
  const options = {
    ...config,
    settings: { ...config.settings, volumes },
    stateDir: dir.path,
    log,
    servesOthers: false,
  };
  return openBackend(config.backend, config.backendConfig, options).then(traced);
}

/** Sees one run to its end. It may be killed at any moment: the next one goes on from the run's directory. */
export class Supervisor implements RunContext {
  readonly created = new Set<string>();
  readonly pods: PodSync;
  readonly #podSteps: WorkQueue<string>;
  readonly #stopped = new AbortController();
  readonly #isInPlace: () => boolean;
  #checkEnd = (): void => {};

  constructor(
    readonly dir: RunDir,
    readonly state: RunState,
    readonly provider: Provider,
    readonly log: Logger,
  ) {
    this.#isInPlace = dir.pin();
    this.pods = new PodSync(this, (uid) => this.#podSteps.add(uid));
    this.#podSteps = this.#queue(32, (uid) => this.pods.step(uid).then(() => this.#checkEnd()));
  }

  readonly store = async (...changes: readonly Change[]): Promise<void> => {
    if (changes.length === 0) return;
    this.#exitIfRemoved();
    await this.dir.append(changes);
    for (const change of changes) this.state.apply(change);
  };

  async delete(deletion: Deletion): Promise<void> {
    await this.store(...deletionOf(this.state, deletion));
    if (this.state.workloads.every(({ isStopped }) => isStopped)) this.#stopped.abort();
  }

  /** Resolves when nothing of the run is left at the backend. */
  async run(): Promise<void> {
    const { state, provider } = this;
    const cleanUps = [provider.watch((change) => this.#observe(change)), this.#showTransfers(), this.#watchHealth()];
    try {
      const workloads = await this.#admit(cleanUps);
      if (workloads) await this.#untilEnded(workloads);
      const set = { endedAtMs: Date.now() };
      const left = state.workloads.flatMap(({ endedAtMs }, workload) => (endedAtMs ? [] : { workload, set }));
      await this.store(...left, { run: { hasEnded: true } });
    } finally {
      for (const cleanUp of cleanUps) cleanUp();
      await this.#podSteps.stop();
      await provider.close();
    }
  }

  /** Nothing starts unless all of it can. */
  async #admit(cleanUps: (() => void)[]): Promise<WorkloadSync | undefined> {
    const { state, provider } = this;
    const isNew = state.pods.size === 0;
    try {
      const caughtUp = provider.catchUp?.() ?? Promise.resolve();
      await (isNew ? untilAborted(caughtUp, this.#stopped.signal) : caughtUp);
      if (isNew) await requireReachable(provider);
      const previews = await previewAll(provider, state.definition.workloads);
      const failure = state.run.failure ?? (isNew ? refusalOf(previews) : undefined);
      if (failure) return void (await this.store({ run: { failure } }));
      const secrets = this.dir.readSecrets();
      const network = await openNetwork(this, secrets.networkKey);
      cleanUps.push(() => network?.close());
      await this.#checkHealth();
      state.apply({ run: { hasCaughtUp: true, isQueued: previews.some((preview) => preview?.queue) } });
      return new WorkloadSync(this, secrets, network, previews);
    } catch (error) {
      if (!isNew) throw error;
      const failure = { message: messageOf(error), fix: error instanceof SetupError ? error.fix : undefined };
      if (!this.#stopped.signal.aborted) await this.store({ run: { failure } });
      return undefined;
    }
  }

  async #untilEnded(workloads: WorkloadSync): Promise<void> {
    const { state } = this;
    const steps: WorkQueue<number> = this.#queue(8, async (workload) => {
      const wakeAtMs = await workloads.step(workload);
      if (wakeAtMs !== undefined) steps.addAfter(workload, wakeAtMs - Date.now());
      if (isSweep(state.workloadOf({ workload }).job)) await sleep(SETTLE_MS + state.pods.size / 50);
    });
    const wake = (change: Change): void => {
      if ("pod" in change) this.#podSteps.add(change.pod);
      const workload = "pod" in change ? state.pods.get(change.pod)?.workload : "workload" in change && change.workload;
      if (typeof workload === "number") steps.add(workload);
      if ("workload" in change) this.#checkEnd();
    };
    const stopListening = state.onChange(wake);
    await new Promise<void>((resolve) => {
      this.#checkEnd = () => void (this.created.size === 0 && state.workloads.every((it) => it.endedAtMs) && resolve());
      state.snapshot().forEach(wake);
    });
    stopListening();
    await steps.stop();
  }

  #observe(change: WatchEvent): void {
    const { state } = this;
    for (const { uid, status, jobId } of reportsIn(change)) {
      const known = state.pods.get(uid);
      if (!known) continue;
      if (change.type === "snapshot") this.created.add(uid);
      const isNews = known.jobId !== jobId || !isDeepStrictEqual(known.status, status);
      if (isNews && known.endedAtMs === undefined) state.apply({ pod: uid, set: { status, jobId } });
    }
    if (change.type !== "event") return;
    const { event } = change;
    // A pod that fails its probes for weeks must not fill the disk.
    const isKept = (state.pods.get(event.uid)?.events.length ?? MOST_EVENTS) < MOST_EVENTS;
    if (isKept) this.dir.appendSoon({ event });
    state.apply({ event });
  }

  #queue<Item>(concurrency: number, work: (item: Item) => Promise<void>): WorkQueue<Item> {
    let told: string | undefined;
    const onError = (_: Item, error: unknown): void => {
      const cause = messageOf(error);
      if (cause !== told && !this.state.run.unreachable) this.log.warn({ cause }, "trying again");
      told = cause;
    };
    return new WorkQueue({ concurrency, work, onError });
  }

  /** Without its directory it could record nothing, or would write to a later run that has been given the number. */
  #exitIfRemoved(): void {
    if (ifPossible(this.#isInPlace) !== false) return;
    note(`${this.dir.path} has been removed; the pods that were started run on, and nothing follows them`);
    process.exit(EXIT.failed);
  }

  async #checkHealth(): Promise<void> {
    this.#exitIfRemoved();
    const health = await this.provider.health();
    const unreachable = health.reachable ? null : health.cause;
    if (!unreachable !== !this.state.run.unreachable) this.state.apply({ run: { unreachable } });
  }

  #watchHealth(): () => void {
    const timer = setInterval(() => this.#checkHealth(), HEALTH_INTERVAL_MS);
    return () => clearInterval(timer);
  }

  #showTransfers(): () => void {
    const transfers = new Map<string, Transfer>();
    return onTransfer((transfer) => {
      if (transfer.hasEnded) transfers.delete(transfer.what);
      else transfers.set(transfer.what, transfer);
      this.state.apply({ run: { transfers: [...transfers.values()] } });
    });
  }
}
