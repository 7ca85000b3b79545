import type { OwnContainers } from "./containers.ts";
import { DaemonRefusal } from "./daemon.ts";
import { LABELS } from "./labels.ts";

/** Asked for a number of GPUs, Docker gives every container the same ones. Labels record who holds which. */
export class GpuPool {
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly ids: readonly string[],
    private readonly containers: Pick<OwnContainers, "list">,
  ) {}

  /** `launch` starts the container that holds the GPUs. No others are handed out meanwhile. */
  lend<T>(count: number, launch: (ids: readonly string[] | undefined) => Promise<T>): Promise<T> {
    if (count === 0 || this.ids.length === 0) return launch(undefined);
    const turn = this.#queue.then(async () => launch(await this.#free(count)));
    this.#queue = turn.catch(() => {});
    return turn;
  }

  async #free(count: number): Promise<string[]> {
    const live = (await this.containers.list()).filter(({ State }) => State === "running" || State === "paused");
    const held = new Set(live.flatMap(({ Labels }) => Labels[LABELS.gpus]?.split(",") ?? []));
    const free = this.ids.filter((id) => !held.has(id));
    if (free.length < count) throw new DaemonRefusal(503, `needs ${count} GPUs, and ${free.length} are free`);
    return free.slice(0, count);
  }
}
