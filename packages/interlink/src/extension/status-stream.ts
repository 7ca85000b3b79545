import { EventEmitter } from "node:events";
import {
  type Capabilities,
  type Logger,
  messageOf,
  type PodInput,
  type PodReport,
  ProviderError,
  type WatchEvent,
} from "@podferry/core";
import { jitteredBackoffMs } from "@podferry/system/backoff";
import { parseJson } from "@podferry/system/json";
import { readLines } from "@podferry/system/streams";
import { atMost, pause } from "@podferry/system/waiting";
import { describeSite } from "../discovery.ts";
import type { SiteClient } from "../http/site-client.ts";
import type { SitePods } from "../pods/site-pods.ts";
import { EXTENSION_ROOT, HEARTBEAT_MS, watchLineSchema } from "../protocol/extension.ts";

const FIRST_STATUS_MS = 2000;
const LOST = { reason: "PodLost", message: "The site answers, but no longer has any record of this pod" };

/** Copies the site's watch events about our own pods into the registry, reconnecting for as long as it takes. */
export class StatusStream {
  /** Why the stream is down, if it is. */
  failure: string | undefined;
  readonly firstAttempt: Promise<void>;
  readonly stopped: Promise<void>;
  #cursor: string | undefined;
  readonly #reported = new EventEmitter().setMaxListeners(0);
  /** The pods that the site had before any snapshot still to come was taken. Only these can be missing from one. */
  #established = new Set<string>();
  /** The site's other pods: those of other nodes, or ours whose records are lost. */
  readonly #foreign = new Map<string, PodReport>();

  constructor(
    private readonly client: SiteClient,
    private readonly pods: SitePods,
    public capabilities: Capabilities,
    private readonly log: Logger,
    private readonly signal: AbortSignal,
  ) {
    let attempted = (): void => {};
    this.firstAttempt = new Promise((resolve) => {
      attempted = resolve;
    });
    this.stopped = this.#keepFollowing(attempted).finally(attempted);
  }

  /** Waits a little, so that a caller who watches right after a create sees the site's own status. */
  async nextStatusOf(uid: string): Promise<void> {
    await atMost(FIRST_STATUS_MS, new Promise((resolve) => this.#reported.once(`pod ${uid}`, resolve)));
    this.#reported.removeAllListeners(`pod ${uid}`);
  }

  async adopt(input: PodInput): Promise<boolean> {
    const { uid } = input.pod.metadata;
    if (this.failure !== undefined) throw new ProviderError("unavailable", this.failure);
    const isAdopted = await this.pods.registry.readopt(uid, async () => {
      const { status, jobId } = this.#foreign.get(uid) ?? {};
      return status && this.pods.store({ uid, stage: "accepted", input, status, jobId });
    });
    // The site may have said more while that was stored.
    const pod = this.#foreign.get(uid);
    if (pod) await this.#take({ type: "status", pod });
    return isAdopted;
  }

  async #keepFollowing(attempted: () => void): Promise<void> {
    for (let failures = 0; !this.signal.aborted; failures++) {
      const startedAtMs = Date.now();
      const cause = await this.#follow(attempted).then(() => "the site closed it", messageOf);
      if (this.signal.aborted) return;
      if (this.failure === undefined) this.log.warn({ error: cause }, "status stream cut; reconnecting");
      this.failure = `the status stream is cut: ${cause}`;
      attempted();
      if (Date.now() - startedAtMs > HEARTBEAT_MS) failures = 0;
      await pause(jitteredBackoffMs(failures + 1), this.signal);
    }
  }

  async #follow(caughtUp: () => void): Promise<void> {
    // A site that has restarted may have a different backend or version.
    if (this.failure !== undefined) this.capabilities = await describeSite(this.client);
    const records = [...this.pods.registry.pods.values()].map(({ record }) => record);
    this.#established = new Set(records.flatMap(({ uid, stage }) => (stage === "accepted" ? uid : [])));
    const query = this.#cursor === undefined ? "" : `?after=${encodeURIComponent(this.#cursor)}`;
    const response = await this.client.stream({ method: "GET", path: `${EXTENSION_ROOT}/watch${query}` });
    response.setTimeout(3 * HEARTBEAT_MS, () => response.destroy(new Error("no heartbeat")));
    for await (const text of readLines(response)) {
      const line = watchLineSchema.safeParse(parseJson(text)).data;
      if (line === undefined) {
        this.#cursor = undefined;
        throw new Error("it sent a line that is not a notice");
      }
      if (line.notice !== undefined) await this.#take(line.notice);
      this.#cursor = line.cursor ?? this.#cursor;
      this.failure = undefined;
      caughtUp();
    }
  }

  /** A site can serve several nodes. Each would take the others' pods for orphans, so those are ignored. */
  async #take(change: WatchEvent): Promise<void> {
    const { pods, statuses } = this.pods.registry;
    switch (change.type) {
      case "snapshot": {
        const present = new Set(change.pods.map(({ uid }) => uid));
        for (const uid of this.#established) if (!present.has(uid)) await this.#take({ type: "forgotten", uid });
        for (const uid of this.#foreign.keys()) if (!present.has(uid)) this.#foreign.delete(uid);
        for (const pod of change.pods) await this.#take({ type: "status", pod });
        // No create runs before the first attempt ends, so these are from an earlier process and never arrived.
        const isFirstAttempt = this.#cursor === undefined && this.failure === undefined;
        for (const uid of isFirstAttempt ? [...pods.keys()] : []) await this.pods.discardUnreported(uid);
        return;
      }
      case "status": {
        const { uid, status, jobId } = change.pod;
        if (!pods.has(uid)) return void this.#foreign.set(uid, change.pod);
        this.#foreign.delete(uid);
        this.#established.add(uid);
        await pods.get(uid)?.change(() => ({ stage: "accepted", status, jobId }));
        this.#reported.emit(`pod ${uid}`);
        return;
      }
      case "event":
        if (pods.has(change.event.uid)) statuses.announce(change.event);
        return;
      case "forgotten":
        await pods.get(change.uid)?.fail(LOST);
        this.#established.delete(change.uid);
        this.#foreign.delete(change.uid);
    }
  }
}
