import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { messageOf } from "@podferry/core";
import { pause } from "@podferry/system/waiting";
import { FORMAT_VERSION, type TransportKind } from "../protocol/job-directory.ts";
import { fits, OFFERS_FILE, type Offer, type PoolOffers, type PoolReport, parsePoolOffers } from "../protocol/pool.ts";
import { claimAs, ownJob } from "./claimant.ts";
import type { Place } from "./hosted-pod.ts";
import { JobHost } from "./job-host.ts";
import { JOB_LOG } from "./job-log.ts";
import { allowedCpus, PoolShares } from "./pool-shares.ts";
import { publishReport } from "./reporter.ts";
import { type PodDirectory, type Transport, transportOf } from "./transport.ts";

const POLL_MS = { shared: 40, chirp: 200 };
/** Of a job that has no CPU left, or has been idle for long. */
const SLOW_POLL_MS = 500;
const LONG_IDLE_MS = 10 * 60_000;
const CLAIM_RETRY_MS = 1000;
/** A new job takes any pod of its pool, since no later one would have more time. */
const NEW_MS = 10_000;

function ownCpus(count: number): number[] | undefined {
  const allowed = allowedCpus(readFileSync("/proc/self/status", "utf8"));
  const granted = Math.max(Number(process.env.SLURM_CPUS_ON_NODE) || 0, count);
  return allowed.length >= count && allowed.length <= granted ? allowed : undefined;
}

/** A job that runs the pods it is offered, several at once while they fit, until it has been idle for long enough. */
class PoolJob {
  readonly #beganMs = Date.now();
  readonly #job: NonNullable<NonNullable<Place["reported"]>["job"]>;
  readonly #shares: PoolShares;
  readonly #endsAtMs: number;
  /** When each offer that has been tried may be tried again. */
  #tried = new Map<string, number>();
  #idleSinceMs = Date.now();
  #published: PoolReport["phase"] | undefined;
  #podEnded = new AbortController();

  constructor(
    private readonly host: JobHost,
    private readonly transport: Transport,
    private readonly dir: PodDirectory,
    allocationId: string,
    private offers: PoolOffers,
  ) {
    const { shape } = offers;
    this.#job = { id: ownJob().id, allocationId };
    this.#shares = new PoolShares(shape, ownCpus(shape.cpus));
    const grantedMs = Number(process.env.SLURM_JOB_END_TIME) * 1000 || Number.POSITIVE_INFINITY;
    this.#endsAtMs = Math.min(this.#beganMs + shape.timeLimitSeconds * 1000, grantedMs);
  }

  async serve(pollMs: number): Promise<void> {
    for (;;) {
      this.#podEnded = new AbortController();
      const isClosed = this.host.isSpent || this.offers.isRetired;
      if (!isClosed) await this.#takeOffers();
      const idleMs = this.#shares.isIdle ? Date.now() - this.#idleSinceMs : -1;
      if (idleMs >= (isClosed ? 0 : this.offers.shape.idleSeconds * 1000)) break;
      await this.#publish(isClosed ? "closed" : "open");
      const isSlow = isClosed || this.#shares.left.cpus === 0 || idleMs > LONG_IDLE_MS;
      await pause(isSlow ? SLOW_POLL_MS : pollMs, this.#podEnded.signal);
      // The last offers hold while the file cannot be read.
      const read = await readOffers(this.dir).catch(() => this.offers);
      this.offers = { ...read, isRetired: read.isRetired || this.offers.isRetired };
    }
    await this.#publish("ended");
  }

  async #takeOffers(): Promise<void> {
    const { offers } = this.offers;
    const secondsLeft =
      Date.now() - this.#beganMs < NEW_MS ? Number.POSITIVE_INFINITY : (this.#endsAtMs - Date.now()) / 1000;
    this.#tried = new Map(offers.map(({ uid }) => [uid, this.#tried.get(uid) ?? 0]));
    let room = this.#shares.left;
    for (const offer of offers) {
      if (this.host.isSpent || Date.now() < (this.#tried.get(offer.uid) ?? 0) || !fits(offer, room, secondsLeft))
        continue;
      await this.#take(offer);
      room = this.#shares.left;
    }
  }

  async #take(offer: Offer): Promise<void> {
    const { uid } = offer;
    const dir = this.transport.open(uid);
    this.#tried.set(uid, Number.POSITIVE_INFINITY);
    const place = { reported: { job: this.#job }, share: this.#shares.take(offer) };
    const pod = await claimAs(dir, this.#job.id, place).catch((error) => {
      JOB_LOG.debug({ uid, error: messageOf(error) }, "cannot claim a pod");
      this.#tried.set(uid, Date.now() + CLAIM_RETRY_MS);
    });
    if (!pod) {
      dir.close?.();
      return this.#shares.release(uid);
    }
    void this.host.run(pod).finally(() => {
      this.#shares.release(uid);
      this.#idleSinceMs = Date.now();
      this.#podEnded.abort();
    });
  }

  /** Without it podferry learns the same from the scheduler, later. */
  async #publish(phase: PoolReport["phase"]): Promise<void> {
    if (phase === this.#published) return;
    const sequence = ["open", "closed", "ended"].indexOf(phase) + 1;
    const report: PoolReport = { version: FORMAT_VERSION, sequence, phase, endsAtMs: this.#endsAtMs };
    await publishReport(this.dir, this.#job.allocationId, report).then(
      () => {
        this.#published = phase;
      },
      () => {},
    );
  }
}

async function readOffers({ files }: PodDirectory): Promise<PoolOffers> {
  const text = await files.read(OFFERS_FILE);
  if (text === undefined) throw new Error("podferry no longer wants this job, or its directory has been purged");
  return parsePoolOffers(text);
}

export async function runPool(kind: Exclude<TransportKind, "transfer">, jobDir: string): Promise<number> {
  const transport = transportOf(kind, jobDir);
  const host = new JobHost(transport);
  const dir = transport.open(basename(jobDir));
  void host.warned.then(() => host.stopBeforeTimeLimit());
  await new PoolJob(host, transport, dir, basename(jobDir), await readOffers(dir)).serve(POLL_MS[kind]);
  await host.close();
  return 0;
}
