import type { Exit, InstanceRef, InstanceSpec, StartResult } from "@podferry/core";
import { errorCode } from "@podferry/system/files";
import { singleflight } from "@podferry/system/singleflight";
import type { Archive } from "./archive.ts";
import type { DockerConfig } from "./config.ts";
import type { Inspection, OwnContainers } from "./containers.ts";
import { createOptions, gpuCount } from "./create-options.ts";
import { ignoring, refused } from "./daemon.ts";
import type { ExitCache } from "./exit-cache.ts";
import { type KnownExit, recordedExit, withLateOom } from "./exits.ts";
import { behindGate, suitsGate } from "./gate-options.ts";
import type { Gates } from "./gates.ts";
import { GpuPool } from "./gpus.ts";
import type { HostProcesses } from "./host-processes.ts";
import type { DockerImages } from "./images.ts";
import { instanceName, labelledInstance, sandboxName } from "./labels.ts";
import { requestLog } from "./logs.ts";
import type { Pins } from "./pins.ts";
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
  /** Nor do copies to the archive: the later one would store the empty log of a container that is being removed. */
  readonly #archiving = new Map<string, Promise<void>>();
  #isClosed = false;

  constructor(
    private readonly containers: OwnContainers,
    private readonly archive: Archive,
    private readonly markers: StartMarkers,
    private readonly gates: Gates,
    private readonly processes: HostProcesses,
    private readonly exitCache: ExitCache,
    private readonly images: DockerImages,
    private readonly config: DockerConfig,
    private readonly pins: Pins,
  ) {
    this.#gpus = new GpuPool(config.gpus.map(String), containers);
  }

  start(spec: InstanceSpec): Promise<StartResult> {
    const name = instanceName(spec.ref);
    return singleflight(this.#starting, name, () => this.#startOnce(name, spec));
  }

  async recover(ref: InstanceRef): Promise<StartResult | undefined> {
    const name = instanceName(ref);
    return this.#starting.get(name) ?? this.#earlierStart(ref, await this.containers.find(name));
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
    if (!ended) return (await this.archive.find(ref))?.exit ?? (await this.gates.exitOf(ref)) ?? { outcome: "lost" };
    if (!startResult(ended)) return { outcome: "lost" };
    const exit = await withLateOom(this.containers.daemon, ended, await this.#exit(ref, ended));
    // Early, since `docker container prune` takes the log. If this fails, the pod's end tries again.
    if (!this.#isClosed && !signal.aborted) this.#copy(ref, ended).catch(() => {});
    return exit;
  }

  async remove(ref: InstanceRef): Promise<void> {
    await this.logsCopied(instanceName(ref));
    await this.containers.removeNamed(instanceName(ref));
    await this.archive.remove(ref);
    await this.markers.clear(ref);
    await this.gates.remove(ref);
  }

  /** Of a pod, or of one instance: a name ends with its pod's UID. */
  async logsCopied(nameEnd: string): Promise<void> {
    await Promise.allSettled([...this.#archiving].flatMap(([name, copy]) => (name.endsWith(nameEnd) ? copy : [])));
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.logsCopied("");
  }

  /** Moves the pod's ended instances out of Docker. */
  async archiveAll(podUid: string): Promise<void> {
    this.markers.forgetPod(podUid);
    const refs = (await this.containers.list(podUid)).flatMap(({ Labels }) => labelledInstance(Labels) ?? []);
    await Promise.all(refs.map((ref) => this.#archive(ref)));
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
    await this.#copy(ref, found);
    await this.containers.remove(found.Id);
  }

  #copy(ref: InstanceRef, found: Inspection): Promise<void> {
    return singleflight(this.#archiving, instanceName(ref), async () => {
      const start = startResult(found);
      if (!start || (await this.archive.find(ref))) return;
      const limit = AbortSignal.timeout(LOG_COPY_LIMIT_MS);
      const log = await requestLog(this.containers.daemon, found.Id, { follow: false }, limit).catch(
        ignoring(404, 409),
      );
      await this.archive.store(ref, { start, exit: await this.#exit(ref, found), tty: found.Config.Tty }, log ?? []);
    });
  }

  async #exit(ref: InstanceRef, ended: Inspection): Promise<KnownExit> {
    return recordedExit(ended, this.#heard(ref), await this.gates.exitOf(ref));
  }

  /** One that may have run counts as started, and `wait` then finds its outcome lost. */
  async #earlierStart(ref: InstanceRef, found: Inspection | undefined): Promise<StartResult | undefined> {
    if (!found) return (await this.archive.find(ref))?.start;
    if (this.gates.isShut(ref)) {
      if (found.State.Status === "created") await this.processes.killUntracked(found.Id);
      await this.containers.remove(found.Id);
      return undefined;
    }
    if (found.State.Running) await this.gates.resume(ref);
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
    let refusal = "the container was removed while it started";
    try {
      await this.#gpus.lend(gpuCount(spec.container), async (gpuIds) => {
        if (await this.#launch(name, spec, gpuIds, true)) return;
        // The command has not run. Asked to run it directly, Docker does, or says what is wrong with it.
        await this.containers.removeNamed(name);
        await this.#launch(name, spec, gpuIds, false);
      });
    } catch (error) {
      if (!refused(error)) throw error;
      refusal = error.message;
    }
    const found = await this.containers.find(name);
    const result = found && answeredStart(found);
    if (found && !result) await this.containers.remove(found.Id);
    return result ?? { outcome: "not-created", message: refusal };
  }

  /** False if the container did not get as far as its gate. */
  async #launch(name: string, given: InstanceSpec, gpuIds: readonly string[], mayGate: boolean): Promise<boolean> {
    const spec = await this.pins.linkFiles(given);
    const { ref } = spec;
    await Promise.all([this.markers.clear(ref), this.gates.remove(ref)]);
    const image = (await this.images.find(spec.image.id ?? spec.image.name))?.Config;
    const gate = mayGate && image && suitsGate(spec, image) ? await this.gates.create(ref) : undefined;
    const sandboxContainer = this.containers.fullName(sandboxName(spec.sandbox.ref));
    const targetContainer = spec.target && this.containers.fullName(instanceName(spec.target));
    const options = createOptions(spec, {
      sandboxContainer,
      targetContainer,
      imageUser: image?.User,
      gpuIds,
      logs: this.config.logs,
    });
    await this.exitCache.listen();
    const id = await this.containers.create(name, gate && image ? behindGate(options, image, gate) : options);
    await this.pins.whileHeld(name, spec.mounts, async () => {
      if (!gate) await this.markers.mark(ref, sandboxContainer);
      await this.containers.start(id).catch(async (error: unknown) => {
        if (wasNeverSent(error)) await this.markers.clear(ref);
        if (!gate || !refused(error)) throw error;
      });
    });
    if (!gate) return true;
    if (!(await this.gates.isReady(ref, async () => (await this.containers.find(name))?.State.Running === true)))
      return false;
    await this.gates.open(ref);
    return true;
  }
}
