import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { type ImageStore, messageOf } from "@podferry/core";
import type Docker from "dockerode";
import type { Inspection, OwnContainers } from "./containers.ts";
import { DaemonRefusal, refused } from "./daemon.ts";
import { gpuVariables } from "./gpu-variables.ts";
import { LABELS } from "./labels.ts";

const TIME_LIMIT_MS = 600_000;

/** Runs podferry's own containers, whose image is pulled on first need. */
export class SandboxImage {
  #pull: Promise<unknown> | undefined;

  constructor(
    readonly name: string,
    private readonly containers: OwnContainers,
    private readonly images: ImageStore,
  ) {}

  async create(name: string, options: Docker.ContainerCreateOptions): Promise<string> {
    const create = (): Promise<string> =>
      this.containers.create(name, { ...options, Image: this.name, Env: gpuVariables([]) });
    try {
      return await create();
    } catch (error) {
      if (!refused(error, 404)) throw error;
    }
    this.#pull ??= this.images.pull(this.name, undefined, AbortSignal.timeout(TIME_LIMIT_MS)).finally(() => {
      this.#pull = undefined;
    });
    await this.#pull.catch((error: unknown) => {
      throw new DaemonRefusal(404, `cannot pull backend.sandboxImage "${this.name}": ${messageOf(error)}`);
    });
    return create();
  }

  /** Runs a command to its end, as root and without a network. */
  run(command: readonly string[], hostConfig: Docker.HostConfig): Promise<number | undefined> {
    return this.#task({ Entrypoint: [...command], HostConfig: hostConfig }, async (ended) => ended?.State.ExitCode);
  }

  /** The same, for what the command prints. */
  output(command: readonly string[], hostConfig: Docker.HostConfig): Promise<string> {
    const HostConfig = { ...hostConfig, LogConfig: { Type: "json-file", Config: {} } };
    // Docker sends a terminal's log as it is, without frames.
    return this.#task({ Entrypoint: [...command], Tty: true, HostConfig }, async (ended) => {
      if (!ended) throw new Error("the helper container was removed while it ran");
      const limit = AbortSignal.timeout(TIME_LIMIT_MS);
      return text(await this.containers.daemon.stream("GET", `/containers/${ended.Id}/logs`, { stdout: true }, limit));
    });
  }

  /** Keeps an idle container for as long as `work` takes, and gives it its id. */
  beside<T>(hostConfig: Docker.HostConfig, work: (id: string) => Promise<T>): Promise<T> {
    return this.#started({ Entrypoint: ["sleep", "86400"], HostConfig: hostConfig }, work);
  }

  #task<T>(options: Docker.ContainerCreateOptions, read: (ended: Inspection | undefined) => Promise<T>): Promise<T> {
    return this.#started(options, async (_, name) =>
      read(await this.containers.ended(name, AbortSignal.timeout(TIME_LIMIT_MS))),
    );
  }

  async #started<T>(
    { HostConfig, ...options }: Docker.ContainerCreateOptions,
    work: (id: string, name: string) => Promise<T>,
  ): Promise<T> {
    // Labelled as an unknown pod, so one that a crash leaves behind is removed as an orphan.
    const name = `task-${randomUUID()}`;
    const id = await this.create(name, {
      ...options,
      User: "0",
      Labels: { [LABELS.podUid]: name },
      HostConfig: { NetworkMode: "none", CapDrop: ["ALL"], LogConfig: { Type: "none", Config: {} }, ...HostConfig },
    });
    try {
      await this.containers.start(id);
      return await work(id, name);
    } finally {
      await this.containers.remove(id);
    }
  }
}
