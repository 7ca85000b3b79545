import { join } from "node:path";
import { type CreateResult, type Logger, messageOf, type PodInput, type Provider } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { openPodStore, type PodStore } from "@podferry/provider-kit";
import { KeyedQueue } from "@podferry/system/keyed-queue";
import { pause } from "@podferry/system/waiting";
import type { ServerConfig } from "../config.ts";
import type { PodFeed } from "../pod-feed.ts";

interface Options {
  readonly provider: Provider;
  readonly feed: PodFeed;
  readonly stateDir: string;
  readonly retention: ServerConfig["retention"];
  readonly log: Logger;
}

interface Entry {
  readonly deletion?: { readonly gracePeriodSeconds?: number };
  readonly endedAtMs?: number;
}

/** A virtual kubelet pings every 30 s, so a longer silence means that it is away. */
const MAX_SILENCE_MS = 90_000;
const SWEEP_EVERY_MS = 10_000;

/**
 * The pods of upstream callers. Those send one delete, which can be lost, and know of no `forget`, so this is where
 * such pods are finished off.
 */
export class UpstreamPods {
  readonly #entries = new Map<string, Entry>();
  readonly #turns = new KeyedQueue();
  /** A clock that runs only while callers are there, so that an outage of theirs abandons nothing. */
  #attendedMs = 0;
  #lastCallAtMs = Number.NEGATIVE_INFINITY;
  readonly #askedAtAttendedMs = new Map<string, number>();

  private constructor(
    private readonly store: PodStore<Entry>,
    private readonly options: Options,
  ) {}

  static async open(options: Options): Promise<UpstreamPods> {
    const pods = new UpstreamPods(await openPodStore<Entry>(join(options.stateDir, "server")), options);
    for (const { uid, entries } of await pods.store.load()) pods.#entries.set(uid, Object.assign({}, ...entries));
    return pods;
  }

  create(input: PodInput): Promise<CreateResult> {
    const { uid } = input.pod.metadata;
    return this.#turns.run(uid, async () => {
      await this.#note(uid, {});
      return this.options.provider.create(input);
    });
  }

  delete(uid: string, gracePeriodSeconds: number | undefined): Promise<void> {
    const { provider, feed } = this.options;
    return this.#turns.run(uid, async () => {
      if (feed.reports.has(uid)) await this.#note(uid, { deletion: { gracePeriodSeconds } });
      await provider.delete(uid, { gracePeriodSeconds });
    });
  }

  askedAbout(uids: readonly string[]): void {
    const silenceMs = Date.now() - this.#lastCallAtMs;
    this.#lastCallAtMs = Date.now();
    if (silenceMs > 0 && silenceMs < MAX_SILENCE_MS) this.#attendedMs += silenceMs;
    for (const uid of uids) if (this.#entries.has(uid)) this.#askedAtAttendedMs.set(uid, this.#attendedMs);
  }

  /** The pod is now a client's that uses the extension, and so polls nothing and forgets for itself. */
  release(uid: string): Promise<void> {
    return this.#turns.run(uid, () => this.#drop(uid));
  }

  /** The result stops it. */
  startSweeping(): () => Promise<void> {
    const stopping = new AbortController();
    const everyMs = Math.min(SWEEP_EVERY_MS, ...Object.values(this.options.retention).map((seconds) => seconds * 500));
    const sweeping = (async (): Promise<void> => {
      while (!stopping.signal.aborted) {
        for (const uid of [...this.#entries.keys()]) {
          if (stopping.signal.aborted) return;
          await this.#turns
            .run(uid, () => this.#sweep(uid))
            .catch((error: unknown) => {
              this.options.log.warn({ uid, error: messageOf(error) }, "cannot clean up a pod yet");
            });
        }
        await pause(everyMs, stopping.signal);
      }
    })();
    return () => {
      stopping.abort();
      return sweeping;
    };
  }

  async #sweep(uid: string): Promise<void> {
    const { provider, feed, retention, log } = this.options;
    const entry = this.#entries.get(uid);
    const report = feed.reports.get(uid);
    if (entry === undefined || report === undefined) return this.#drop(uid);
    if (isTerminal(report.status)) {
      if (entry.endedAtMs === undefined) return this.#note(uid, { endedAtMs: Date.now() });
      const keptSeconds = entry.deletion ? retention.deletedSeconds : retention.endedSeconds;
      if (Date.now() - entry.endedAtMs < keptSeconds * 1000) return;
      await provider.forget(uid);
      return this.#drop(uid);
    }
    // The caller's own delete may have failed, and it will not send another.
    if (entry.deletion) return provider.delete(uid, entry.deletion);
    if (this.#attendedMs - (this.#askedAtAttendedMs.get(uid) ?? 0) > retention.abandonedSeconds * 1000) {
      log.warn({ uid, namespace: report.namespace, name: report.name }, "stopping a pod that nobody asks about");
      await provider.delete(uid);
      this.#askedAtAttendedMs.set(uid, this.#attendedMs);
    }
  }

  async #note(uid: string, change: Entry): Promise<void> {
    const known = this.#entries.get(uid);
    // The store keeps an input for each pod, but the provider has the real one.
    const bare = { pod: { metadata: { uid, name: "", namespace: "" }, spec: { containers: [] } } };
    await (known
      ? this.store.append(uid, [change], { snapshot: { ...known, ...change }, sync: true })
      : this.store.create(uid, bare, [change]));
    this.#entries.set(uid, { ...known, ...change });
    this.#askedAtAttendedMs.set(uid, this.#attendedMs);
  }

  async #drop(uid: string): Promise<void> {
    if (!this.#entries.has(uid)) return;
    await this.store.discard(uid);
    this.#entries.delete(uid);
    this.#askedAtAttendedMs.delete(uid);
  }
}
