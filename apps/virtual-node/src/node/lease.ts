import { randomUUID } from "node:crypto";
import { type Logger, messageOf, type ObjectMeta, SetupError } from "@podferry/core";
import { repeat } from "@podferry/system/repeat";
import { pause } from "@podferry/system/waiting";
import { hasStatus, ignoring } from "../api/api-error.ts";
import type { ApiClient } from "../api/client.ts";
import { LEASES } from "../api/paths.ts";

const DURATION_SECONDS = 40;
const RENEW_INTERVAL_MS = 10_000;
/** We stop acting this long before another daemon may take over, so that calls under way can end. */
const SAFETY_MARGIN_MS = 5000;

interface Lease {
  readonly metadata: ObjectMeta;
  readonly spec?: { readonly holderIdentity?: string; readonly leaseDurationSeconds?: number };
}

export interface LeaseOptions {
  readonly api: ApiClient;
  readonly nodeName: string;
  /** Of the state directory. */
  readonly directoryId: string;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

/** The API server refuses a `MicroTime` that has not exactly six decimals. */
function microTime(ms: number): string {
  return new Date(ms).toISOString().replace("Z", "000Z");
}

/** The Node's heartbeat, which is also the lock that lets only one daemon act for it. */
export class NodeLease {
  /** The Lease is removed with this Node. */
  nodeUid: string | undefined;
  private readonly holder: string;
  private readonly path: string;
  private validUntilMs = 0;

  constructor(private readonly options: LeaseOptions) {
    this.holder = `${options.directoryId}_${randomUUID()}`;
    this.path = `${LEASES}/${options.nodeName}`;
  }

  get held(): boolean {
    return Date.now() < this.validUntilMs && !this.options.signal.aborted;
  }

  /**
   * An earlier daemon on our state directory is replaced at once. Anyone else's Lease must be seen to stand still
   * for its duration: the time in it comes from another machine's clock.
   */
  async acquire(): Promise<void> {
    const { directoryId, log, signal } = this.options;
    const lease = await this.read();
    const holder = lease?.spec?.holderIdentity;
    if (holder && !holder.startsWith(`${directoryId}_`)) {
      const seconds = lease.spec?.leaseDurationSeconds ?? DURATION_SECONDS;
      log.info({ holder, seconds }, "waiting for another holder's Lease to expire");
      for (let waited = 0; waited < seconds; waited++) {
        await pause(1000, signal);
        signal.throwIfAborted();
        const latest = await this.read();
        if (JSON.stringify(latest?.spec) !== JSON.stringify(lease.spec)) throw this.takenBy(latest ?? lease);
      }
    }
    await this.write(lease);
  }

  async readHolder(): Promise<string | undefined> {
    return (await this.read())?.spec?.holderIdentity;
  }

  /** Renews until aborted. Rejects if another daemon has taken over. */
  keep(onRenewed: () => void): Promise<void> {
    const { log, signal } = this.options;
    return new Promise((resolve, reject) => {
      const renew = async (): Promise<number> => {
        const lease = await this.read();
        if (lease?.spec?.holderIdentity && lease.spec.holderIdentity !== this.holder) {
          this.validUntilMs = 0;
          reject(this.takenBy(lease));
        } else {
          await this.write(lease);
          onRenewed();
        }
        return RENEW_INTERVAL_MS;
      };
      const onError = (error: unknown): void => {
        if (!hasStatus(error, 409)) log.warn({ error: messageOf(error) }, "cannot renew the Lease");
      };
      repeat(renew, onError, signal).then(resolve, reject);
    });
  }

  private read(): Promise<Lease | undefined> {
    return this.options.api.get<Lease>(this.path, AbortSignal.timeout(RENEW_INTERVAL_MS)).catch(ignoring(404));
  }

  private async write(previous: Lease | undefined): Promise<void> {
    const { api, nodeName: name } = this.options;
    const nowMs = Date.now();
    const ownerReferences = this.nodeUid ? [{ apiVersion: "v1", kind: "Node", name, uid: this.nodeUid }] : [];
    const lease = {
      metadata: { name, ownerReferences, resourceVersion: previous?.metadata.resourceVersion },
      spec: { holderIdentity: this.holder, leaseDurationSeconds: DURATION_SECONDS, renewTime: microTime(nowMs) },
    };
    await (previous ? api.put(this.path, lease) : api.post(LEASES, lease));
    this.validUntilMs = nowMs + DURATION_SECONDS * 1000 - SAFETY_MARGIN_MS;
  }

  private takenBy(lease: Lease): SetupError {
    return new SetupError(
      `another daemon (${lease.spec?.holderIdentity}) is acting as node "${this.options.nodeName}"`,
      "stop that one, or give this one another node.name",
    );
  }
}
