import { KeyedQueue } from "@podferry/system/keyed-queue";
import type { OwnContainers } from "./containers.ts";
import { DaemonRefusal } from "./daemon.ts";
import { LABELS } from "./labels.ts";

/** Docker cannot say how many GPUs it has. Given an index that it lacks, NVIDIA's toolkit fails the start. */
const ANY_INDEX = Array.from({ length: 64 }, (_, index) => String(index));

/** Asked for a number of GPUs, Docker gives every container the same ones. Labels record who holds which. */
export class GpuPool {
  readonly #turns = new KeyedQueue();

  constructor(
    private readonly ids: readonly string[],
    private readonly containers: Pick<OwnContainers, "list">,
  ) {}

  /** `launch` starts the container that holds the GPUs. No others are handed out meanwhile. */
  lend<T>(count: number, launch: (ids: readonly string[]) => Promise<T>): Promise<T> {
    return count === 0 ? launch([]) : this.#turns.run("", async () => launch(await this.#free(count)));
  }

  async #free(count: number): Promise<string[]> {
    const live = (await this.containers.list()).filter(({ State }) => State === "running" || State === "paused");
    const held = new Set(live.flatMap(({ Labels }) => Labels[LABELS.gpus]?.split(",") ?? []));
    const free = (this.ids.length > 0 ? this.ids : ANY_INDEX).filter((id) => !held.has(id));
    if (free.length < count) throw new DaemonRefusal(503, `needs ${count} GPUs, and ${free.length} are free`);
    return free.slice(0, count);
  }
}
