import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type Exit, type InstanceRef, type InstanceSpec, messageOf, type StartResult } from "@podferry/core";
import { errorCode, ifPresent } from "@podferry/system/files";
import { singleflight } from "@podferry/system/singleflight";
import { CannotStart, type Launcher } from "../launchers/launcher.ts";
import { mountable } from "../launchers/pins.ts";
import { releaseCgroups, watchOuterCgroup } from "../limits/container-limits.ts";
import { type LocalRuntimeOptions, runsImages } from "../options.ts";
import { currentBoot } from "../processes/process-table.ts";
import { killSession } from "../processes/process-tree.ts";
import { predatesBoot } from "../sandbox/boot.ts";
import { removeRootOf } from "../sandbox/scratch.ts";
import {
  readClaim,
  readExit,
  readProgram,
  readReport,
  readStartError,
  removeExecContext,
  writeStartError,
} from "./records.ts";
import { isShimAlive, RunningInstance } from "./running-instance.ts";
import { spawnShim } from "./spawn-shim.ts";
import { recordLaunchFailure } from "./start-error.ts";

const PASSING_FAULT = /(No space left on device|Disk quota exceeded|replaced after it was checked)$/;
const INSTANCE_NAME = /^(.+)\.(\d+)$/;

/** All that is known of an instance is in its directory. This only remembers which ones are being watched. */
export class Instances {
  readonly #running = new Map<string, RunningInstance>();
  readonly #starting = new Map<string, Promise<StartResult>>();

  constructor(
    private readonly options: LocalRuntimeOptions,
    private readonly removeTree: (path: string) => Promise<void>,
  ) {}

  dirOf({ podUid, container, attempt }: InstanceRef): string {
    return join(this.options.sandboxDir(podUid), `${container}.${attempt}`);
  }

  ofPod(podUid: string): InstanceRef[] {
    return (ifPresent(() => readdirSync(this.options.sandboxDir(podUid))) ?? []).flatMap((name) => {
      const [, container, attempt] = INSTANCE_NAME.exec(name) ?? [];
      return container === undefined ? [] : [{ podUid, container, attempt: Number(attempt) }];
    });
  }

  /** Adopts an instance that an earlier process started. */
  running(ref: InstanceRef): RunningInstance | undefined {
    const dir = this.dirOf(ref);
    const known = this.#running.get(dir);
    if (known) return known;
    const claim = readClaim(dir);
    return claim && isShimAlive(claim) ? this.#watch(new RunningInstance(dir, claim)) : undefined;
  }

  start(spec: InstanceSpec, launcher: Launcher): Promise<StartResult> {
    const dir = this.dirOf(spec.ref);
    return singleflight(this.#starting, dir, () => this.#startOnce(spec, dir, launcher));
  }

  async recover(ref: InstanceRef): Promise<StartResult | undefined> {
    const result = await (this.#starting.get(this.dirOf(ref)) ?? this.#recorded(ref));
    if (result || !predatesBoot(this.options.sandboxDir(ref.podUid))) return result;
    // A claim is not synced, so a power cut may have taken it. Better lost than run twice.
    return { outcome: "started", id: this.#idOf(ref), startedAtMs: Date.now() };
  }

  async exitOf(ref: InstanceRef): Promise<Exit> {
    const instance = this.running(ref);
    await instance?.ended;
    const dir = this.dirOf(ref);
    const claim = readClaim(dir);
    const exit = readExit(dir);
    // A shim or launcher that was killed had no chance to take its helpers along.
    if (claim?.boot === currentBoot() && (!exit || exit.exitCode > 128)) killSession(claim);
    if (exit?.exitCode) recordLaunchFailure(dir, exit.exitCode, readProgram(dir));
    removeExecContext(dir);
    const wasOomKilled = releaseCgroups(dir, instance?.wasKilled ? undefined : exit?.exitCode);
    const isOutOfMemory = wasOomKilled || (exit?.exitCode === 137 && readReport(dir)?.isOutOfMemory);
    const error = readStartError(dir);
    const ended = error ?? exit;
    if (!ended) return { outcome: "lost" };
    const finishedAtMs = Math.max(ended.atMs, claim?.startedAtMs ?? 0);
    return "message" in ended
      ? { outcome: "exited", exitCode: 128, finishedAtMs, reason: "StartError", message: ended.message }
      : { outcome: "exited", exitCode: ended.exitCode, finishedAtMs, ...(isOutOfMemory && { reason: "OOMKilled" }) };
  }

  async remove(ref: InstanceRef): Promise<void> {
    await this.running(ref)?.kill();
    await this.exitOf(ref);
    await removeRootOf(this.dirOf(ref), ref.podUid, this.removeTree);
    await this.removeTree(this.dirOf(ref));
  }

  close(): void {
    for (const instance of this.#running.values()) instance.release();
    this.#running.clear();
  }

  async #startOnce(spec: InstanceSpec, dir: string, launcher: Launcher): Promise<StartResult> {
    const { ref, container } = spec;
    const earlier = this.#recorded(ref);
    if (earlier) return earlier;
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    let instance: RunningInstance;
    let certain: boolean;
    try {
      if (!runsImages(launcher.name)) watchOuterCgroup(dir);
      const targetPid = spec.target && (await this.running(spec.target)?.launchedProcess());
      if (spec.target && targetPid === undefined) throw new Error(`container ${spec.target.container} is not running`);
      const launch = await launcher.prepare(mountable(spec, launcher, this.options.trusted), dir, targetPid);
      instance = this.#watch(
        await spawnShim({ dir, podUid: ref.podUid, container, launcher: launcher.name, launch }, this.options),
      );
      certain = launch.certain;
    } catch (error) {
      removeExecContext(dir);
      releaseCgroups(dir, undefined);
      if (!(error instanceof CannotStart) && errorCode(error) !== "E2BIG")
        return { outcome: "not-created", message: messageOf(error) };
      const why = error instanceof CannotStart ? error.message : "argument list too long";
      const message = `unable to start container process: ${why}`;
      writeStartError(dir, message);
      return { outcome: "failed", id: this.#idOf(ref), message };
    }
    if (!certain && !(await instance.hasLaunched())) {
      await instance.ended;
      const { failure = "" } = readReport(dir) ?? {};
      // The command has certainly not run, and another try may work.
      if (PASSING_FAULT.test(failure)) return this.#withdraw(ref, failure);
      await this.exitOf(ref);
    }
    return this.#recorded(ref) ?? { outcome: "not-created", message: "the container's directory was removed" };
  }

  async #withdraw(ref: InstanceRef, message: string): Promise<StartResult> {
    releaseCgroups(this.dirOf(ref), undefined);
    await this.removeTree(this.dirOf(ref));
    return { outcome: "not-created", message };
  }

  #recorded(ref: InstanceRef): StartResult | undefined {
    const id = this.#idOf(ref);
    const error = readStartError(this.dirOf(ref));
    if (error) return { outcome: "failed", id, message: error.message };
    const claim = readClaim(this.dirOf(ref));
    return claim && { outcome: "started", id, startedAtMs: claim.startedAtMs, user: claim.user };
  }

  #idOf({ podUid, container, attempt }: InstanceRef): string {
    return `local://${podUid}-${container}-${attempt}`;
  }

  #watch(instance: RunningInstance): RunningInstance {
    this.#running.set(instance.dir, instance);
    void instance.ended.then(() => this.#running.delete(instance.dir));
    return instance;
  }
}
