/** What podferry and the runner of a pool's job tell each other, and the rule by which both fit pods into the job. */
import { type FORMAT_VERSION, parseVersioned } from "./job-directory.ts";

/** In the job's directory. Written by podferry. */
export const OFFERS_FILE = "offers.json";

export interface Room {
  readonly cpus: number;
  readonly memoryMiB: number;
  readonly gpus: number;
}

/** A waiting pod. It is offered to each job that could run it, and its run claim decides between them. */
export interface Offer extends Room {
  readonly uid: string;
  /** How much of the job's time must be left. */
  readonly seconds: number;
}

export interface PoolShape extends Room {
  readonly timeLimitSeconds: number;
  readonly idleSeconds: number;
}

export interface PoolOffers {
  readonly version: typeof FORMAT_VERSION;
  readonly shape: PoolShape;
  /** The oldest first. */
  readonly offers: readonly Offer[];
  /** The job is to take no more pods. */
  readonly isRetired?: boolean;
}

/** In the place of a pod's report. */
export interface PoolReport {
  readonly version: typeof FORMAT_VERSION;
  /** Rises with each report. A job that is `closed` takes no more pods. */
  readonly sequence: number;
  readonly phase: "open" | "closed" | "ended";
  readonly endsAtMs: number;
}

export const parsePoolOffers = (text: string): PoolOffers =>
  parseVersioned(text, "the pool's offers") as unknown as PoolOffers;

export const parsePoolReport = (text: string): PoolReport =>
  parseVersioned(text, "the pool's report") as unknown as PoolReport;

export function roomLeft(room: Room, taken: readonly Room[]): Room {
  const left = (key: keyof Room): number => taken.reduce((sum, each) => sum - each[key], room[key]);
  return { cpus: left("cpus"), memoryMiB: left("memoryMiB"), gpus: left("gpus") };
}

export function fits(offer: Omit<Offer, "uid">, { cpus, memoryMiB, gpus }: Room, secondsLeft: number): boolean {
  return offer.cpus <= cpus && offer.memoryMiB <= memoryMiB && offer.gpus <= gpus && offer.seconds <= secondsLeft;
}

/** The offers that a job takes, in order, passing over those that do not fit. */
export function fitting(offers: readonly Offer[], room: Room, secondsLeft: number): Offer[] {
  const taken: Offer[] = [];
  let left = room;
  for (const offer of offers) {
    if (!fits(offer, left, secondsLeft)) continue;
    taken.push(offer);
    left = roomLeft(left, [offer]);
  }
  return taken;
}
