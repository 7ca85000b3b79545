import type { Exit, ImageStore, InstanceRef, InstanceSpec, StartResult } from "@podferry/core";
import { errorCode } from "@podferry/system/files";
import { singleflight } from "@podferry/system/singleflight";
import type { Archive } from "./archive.ts";
import type { DockerConfig } from "./config.ts";
import type { Inspection, OwnContainers } from "./containers.ts";
import { createOptions, gpuCount } from "./create-options.ts";
import { ignoring, refused } from "./daemon.ts";
import type { ExitCache } from "./exit-cache.ts";
import { exitOf, type KnownExit, recordedExit } from "./exits.ts";
import { GpuPool } from "./gpus.ts";
import { instanceName, labelledInstance, sandboxName } from "./labels.ts";
import { requestLog } from "./logs.ts";
import type { StartMarkers } from "./start-markers.ts";
import { answeredStart, startResult } from "./start-result.ts";

const LOG_COPY_LIMIT_MS = 600_000;

function wasNeverSent(error: unknown): boolean {
  return error instanceof Error && ["ECONNREFUSED", "ENOENT"].includes(errorCode(error.cause) ?? "");
}

export class Instances {
  readonly #gpus: GpuPool;
  /** Docker runs an ended container again if it is started twice, so starts of one instance never overlap. */
  readonly #starting = new Map<string, Promise<StartResult>>();
  /** Nor do moves to the archive: the later one would store the empty log of a container that is being removed. */
  readonly #archiving = new Map<string, Promise<void>>();

  constructor(
    private readonly containers: OwnContainers,
    private readonly archive: Archive,
    private readonly markers: StartMarkers,
    private readonly exitCache: ExitCache,
    private readonly images: ImageStore,
    private readonly config: DockerConfig,
  ) {
    this.#gpus = new GpuPool(config.gpus.map(String), containers);
  }

  start(spec: InstanceSpec): Promise<StartResult> {
    const name = instanceName(spec.ref);
    return singleflight(this.#starting, name, () => this.#startOnce(name, spec));
  }

  async recover(ref: InstanceRef): Promise<StartResult | undefined> {
    return this.#earlierStart(ref, await this.containers.find(instanceName(ref)));
  }

  async wait(ref: InstanceRef, signal: AbortSignal): Promise<Exit> {
    let ended: Inspection | undefined;
    try {
      await this.exitCache.listen();
      ended = await this.containers.ended(instanceName(ref), signal);
    } catch (error) {
      // Into the journal at once, since the stopped daemon may not have stored it.
      return this.#heard(ref) ?? Promise.reject(error);
    }
    if (!ended) return (await this.archive.find(ref))?.exit ?? { outcome: "lost" };
    if (!startResult(ended)) return { outcome: "lost" };
    return exitOf(this.containers.daemon, ended, this.#heard(ref));
  }

  async remove(ref: InstanceRef): Promise<void> {
    await this.containers.removeNamed(instanceName(ref));
    await this.archive.remove(ref);
    await this.markers.clear(ref);
  }

  /** Moves the pod's ended instances out of Docker. */
  async archiveAll(podUid: string): Promise<void> {
    this.markers.forgetPod(podUid);
    const refs = (await this.containers.list(podUid)).flatMap(({ Labels }) => labelledInstance(Labels) ?? []);
    await Promise.all(refs.map((ref) => singleflight(this.#archiving, instanceName(ref), () => this.#archive(ref))));
  }

  async signal(ref: InstanceRef, signal: "stop" | "kill"): Promise<void> {
    const found = await this.containers.find(instanceName(ref));
    if (!found?.State.Running) return;
    const { StopSignal } = found.Config as { StopSignal?: string };
    await this.containers.signal(found.Id, signal === "kill" ? "SIGKILL" : StopSignal || "SIGTERM");
  }

  #heard(ref: InstanceRef): KnownExit | undefined {
    return this.exitCache.of(this.containers.fullName(instanceName(ref)));
  }

  async #archive(ref: InstanceRef): Promise<void> {
    const found = await this.containers.find(instanceName(ref));
    if (!found || found.State.Running) return;
    const start = startResult(found);
    if (start && !(await this.archive.find(ref))) {
      const limit = AbortSignal.timeout(LOG_COPY_LIMIT_MS);
      const log = await requestLog(this.containers.daemon, found.Id, { follow: false }, limit).catch(
        ignoring(404, 409),
      );
      await this.archive.store(
        ref,
        { start, exit: recordedExit(found, this.#heard(ref)), tty: found.Config.Tty },
        log ?? [],
      );
    }
    await this.containers.remove(found.Id);
  }

  /** One that may have run counts as started, and `wait` then finds its outcome lost. */
  async #earlierStart(ref: InstanceRef, found: Inspection | undefined): Promise<StartResult | undefined> {
    if (!found) return (await this.archive.find(ref))?.start;
    const result = startResult(found);
    if (result || !(await this.markers.mayHaveRun(ref, found.Id))) return result;
    return { outcome: "started", id: `docker://${found.Id}`, startedAtMs: Date.parse(found.Created) };
  }

  async #startOnce(name: string, spec: InstanceSpec): Promise<StartResult> {
    const earlier = await this.containers.find(name);
    const settled = await this.#earlierStart(spec.ref, earlier);
    if (settled) return settled;
    // It never ran, and its sandbox, environment or GPUs may be out of date.
    if (earlier) await this.containers.remove(earlier.Id);
    await this.markers.clear(spec.ref);
    let refusal = "the container was removed while it started";
    try {
      await this.#gpus.lend(gpuCount(spec.container), (gpuIds) => this.#launch(name, spec, gpuIds));
    } catch (error) {
      if (!refused(error)) throw error;
      refusal = error.message;
    }
    const found = await this.containers.find(name);
    const result = found && answeredStart(found);
    if (found && !result) await this.containers.remove(found.Id);
    return result ?? { outcome: "not-created", message: refusal };
  }

  async #launch(name: string, spec: InstanceSpec, gpuIds: readonly string[]): Promise<void> {
    const { runAsUser, runAsGroup } = spec.security;
    const needsImageUser = runAsUser === undefined && runAsGroup !== undefined;
    const image = needsImageUser ? await this.images.inspect(spec.image.id ?? spec.image.name) : undefined;
    const sandboxContainer = this.containers.fullName(sandboxName(spec.sandbox.ref));
    const options = createOptions(spec, { sandboxContainer, imageUser: image?.user, gpuIds, logs: this.config.logs });
    await this.exitCache.listen();
    const id = await this.containers.create(name, options);
    await this.markers.mark(spec.ref, sandboxContainer);
    await this.containers.start(id).catch(async (error: unknown) => {
      if (wasNeverSent(error)) await this.markers.clear(spec.ref);
      throw error;
    });
  }
}
