import type { PodShare } from "@podferry/backend-local/runtime";
import { type Offer, type Room, roomLeft } from "../protocol/pool.ts";

const range = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

/** `status` is the text of /proc/self/status. */
export function allowedCpus(status: string): number[] {
  const spans = /^Cpus_allowed_list:\s*(\S+)/m.exec(status)?.[1]?.split(",") ?? [];
  return spans.flatMap((span) => {
    const [first = 0, last = first] = span.split("-").map(Number);
    return range(last - first + 1).map((offset) => first + offset);
  });
}

/** Shares out a job's CPUs, memory and GPUs, so that no two pods have the same. */
export class PoolShares {
  readonly #taken = new Map<string, { readonly offer: Offer; readonly share: PodShare }>();

  /** Without `cpus` the job is not confined to CPUs of its own, and pinned pods would crowd onto another job's. */
  constructor(
    private readonly room: Room,
    private readonly cpus: readonly number[] | undefined,
  ) {}

  get isIdle(): boolean {
    return this.#taken.size === 0;
  }

  get left(): Room {
    return roomLeft(
      this.room,
      [...this.#taken.values()].map(({ offer }) => offer),
    );
  }

  take(offer: Offer): PodShare {
    const unused = (key: "cpus" | "gpus", all: readonly number[]): number[] => {
      const used = new Set([...this.#taken.values()].flatMap(({ share }) => share[key] ?? []));
      return all.filter((each) => !used.has(each)).slice(0, offer[key]);
    };
    const share = {
      cpus: this.cpus && unused("cpus", this.cpus),
      memoryBytes: offer.memoryMiB * 2 ** 20,
      gpus: unused("gpus", range(this.room.gpus)),
    };
    this.#taken.set(offer.uid, { offer, share });
    return share;
  }

  release(uid: string): void {
    this.#taken.delete(uid);
  }
}
