import { join } from "node:path";
import { type CreateResult, type Logger, messageOf, type PodInput, type Provider } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { type PodHandle, PodRegistry } from "@podferry/provider-kit";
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

interface UpstreamPod extends PodHandle {
  readonly entry: Entry;
  askedAtAttendedMs: number;
  /** Stored before this start and not yet ended, so the provider lacks it only if it has lost it. */
  wasLive?: boolean;
}

/** A virtual kubelet pings every 30 s, so a longer silence means that it is away. */
const MAX_SILENCE_MS = 90_000;
const SWEEP_EVERY_MS = 10_000;

/**
 * The pods of upstream callers. Those send one delete, which can be lost, and know of no `forget`, so this is where
 * such pods are finished off.
 */
export class UpstreamPods {
  /** A clock that runs only while callers are there, so that an outage of theirs abandons nothing. */
  #attendedMs = 0;
  #lastCallAtMs = Number.NEGATIVE_INFINITY;

  private constructor(
    private readonly registry: PodRegistry<Entry, UpstreamPod>,
    private readonly options: Options,
  ) {}

  static async open(options: Options): Promise<UpstreamPods> {
    const pods = new UpstreamPods(
      await PodRegistry.open(join(options.stateDir, "server"), { log: options.log }),
      options,
    );
    const damaged = await pods.registry.adopt(({ uid, entries }) => pods.#handleOf(uid, Object.assign({}, ...entries)));
    // The provider still has such a pod. A delete that is forgotten here is made up for when nobody asks any more.
    for (const uid of damaged) await pods.#note(uid, {});
    for (const pod of pods.registry.pods.values()) pod.wasLive = !pod.hasEnded;
    return pods;
  }

  create(input: PodInput): Promise<CreateResult> {
    const { uid } = input.pod.metadata;
    return this.registry.withPod(uid, async () => {
      await this.#note(uid, {});
      return this.options.provider.create(input);
    });
  }

  delete(uid: string, gracePeriodSeconds: number | undefined): Promise<void> {
    const { provider, feed } = this.options;
    return this.registry.withPod(uid, async () => {
      if (feed.reports.has(uid)) await this.#note(uid, { deletion: { gracePeriodSeconds } });
      await provider.delete(uid, { gracePeriodSeconds });
    });
  }

  isLost(uid: string): boolean {
    return this.registry.pods.get(uid)?.wasLive === true && !this.options.feed.reports.has(uid);
  }

  askedAbout(uids: readonly string[]): void {
    const silenceMs = Date.now() - this.#lastCallAtMs;
    this.#lastCallAtMs = Date.now();
    if (silenceMs > 0 && silenceMs < MAX_SILENCE_MS) this.#attendedMs += silenceMs;
    for (const uid of uids) {
      const pod = this.registry.pods.get(uid);
      if (pod) pod.askedAtAttendedMs = this.#attendedMs;
    }
  }

  /** The pod is now a client's that uses the extension, and so polls nothing and forgets for itself. */
  release(uid: string): Promise<void> {
    return this.registry.withPod(uid, async (pod) => pod && this.registry.discard(uid));
  }

  /** The result stops it. */
  startSweeping(): () => Promise<void> {
    const stopping = new AbortController();
    const everyMs = Math.min(SWEEP_EVERY_MS, ...Object.values(this.options.retention).map((seconds) => seconds * 500));
    const sweeping = (async (): Promise<void> => {
      while (!stopping.signal.aborted) {
        for (const uid of [...this.registry.pods.keys()]) {
          if (stopping.signal.aborted) return;
          await this.registry
            .withPod(uid, async (pod) => pod && this.#sweep(uid, pod))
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

  async #sweep(uid: string, pod: UpstreamPod): Promise<void> {
    const { provider, feed, retention, log } = this.options;
    const { entry } = pod;
    const report = feed.reports.get(uid);
    const isAbandoned = this.#attendedMs - pod.askedAtAttendedMs > retention.abandonedSeconds * 1000;
    if (report === undefined)
      return pod.wasLive && !isAbandoned && !entry.deletion ? undefined : this.registry.discard(uid);
    if (isTerminal(report.status)) {
      if (entry.endedAtMs === undefined) return this.#note(uid, { endedAtMs: Date.now() });
      const keptSeconds = entry.deletion ? retention.deletedSeconds : retention.endedSeconds;
      if (Date.now() - entry.endedAtMs < keptSeconds * 1000) return;
      await provider.forget(uid);
      return this.registry.discard(uid);
    }
    // The caller's own delete may have failed, and it will not send another.
    if (entry.deletion) return pod.delete(entry.deletion.gracePeriodSeconds);
    if (isAbandoned) {
      log.warn({ uid, namespace: report.namespace, name: report.name }, "stopping a pod that nobody asks about");
      await pod.delete(undefined);
      pod.askedAtAttendedMs = this.#attendedMs;
    }
  }

  async #note(uid: string, change: Entry): Promise<void> {
    const { store, pods } = this.registry;
    const known = pods.get(uid)?.entry;
    const snapshot = { ...known, ...change };
    // The store keeps an input for each pod, but the provider has the real one.
    const bare = { pod: { metadata: { uid, name: "", namespace: "" }, spec: { containers: [] } } };
    await (known ? store.append(uid, [change], { snapshot, sync: true }) : store.create(uid, bare, [change]));
    this.registry.add(uid, this.#handleOf(uid, snapshot));
  }

  #handleOf(uid: string, entry: Entry): UpstreamPod {
    return {
      entry,
      askedAtAttendedMs: this.#attendedMs,
      hasEnded: entry.endedAtMs !== undefined,
      delete: (gracePeriodSeconds) => this.options.provider.delete(uid, { gracePeriodSeconds }),
    };
  }
}
