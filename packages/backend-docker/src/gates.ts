import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { chmod, open, readFile, rm, stat, truncate, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { InstanceRef } from "@podferry/core";
import { syncPath, unlessMissing } from "@podferry/system/files";
import type { KnownExit } from "./exits.ts";
import type { Gate } from "./gate-options.ts";
import { instanceName } from "./labels.ts";
import type { SharedLauncher } from "./shared-launcher.ts";

/** The sizes of a gate's file, as in the launcher's gate.c. */
const [READY, OPEN] = [1, 2];
const READY_LIMIT_MS = 30_000;

/**
 * A daemon that is stopped can forget a start whose command runs, and an exit that it has collected. So a container
 * begins as the launcher, which becomes the command only once Docker has stored the start. By then a second launcher
 * watches from outside, and records the exit.
 */
export class Gates {
  /** Without a `launcher`, there are no new gates. */
  constructor(
    private readonly launcher: SharedLauncher | undefined,
    private readonly sandboxDir: (podUid: string) => string,
  ) {}

  async create(ref: InstanceRef): Promise<Gate | undefined> {
    if (this.launcher === undefined) return undefined;
    const gate = { launcher: await this.launcher.shared(), file: this.#path(ref, "gate") };
    await writeFile(gate.file, "");
    // For the container's user. No other gets into the directory.
    await chmod(gate.file, 0o666);
    return gate;
  }

  /** Whether Docker knows that the launcher runs, and that has found the command. */
  async isReady(ref: InstanceRef, isRunning: () => Promise<boolean>): Promise<boolean> {
    for (const limitMs = Date.now() + READY_LIMIT_MS; Date.now() < limitMs; await sleep(5)) {
      if (!(await isRunning())) break;
      if ((await stat(this.#path(ref, "gate"))).size === READY) return true;
    }
    return false;
  }

  /** The exit's file is made first. No container reaches it, so its absence proves that the command has not run. */
  async open(ref: InstanceRef): Promise<void> {
    const record = await open(this.#path(ref, "exit"), "w", 0o600);
    await Promise.all([this.#watch(ref, record.fd), syncPath(this.sandboxDir(ref.podUid))]).finally(() =>
      record.close(),
    );
    await truncate(this.#path(ref, "gate"), OPEN);
  }

  /** Finishes an `open` that was cut off. */
  async resume(ref: InstanceRef): Promise<void> {
    const file = await unlessMissing(stat(this.#path(ref, "gate")));
    if (file?.size === READY && !this.isShut(ref)) await this.open(ref);
  }

  isShut(ref: InstanceRef): boolean {
    return existsSync(this.#path(ref, "gate")) && !existsSync(this.#path(ref, "exit"));
  }

  async exitOf(ref: InstanceRef): Promise<KnownExit | undefined> {
    const line = /^(\d+) (\d+)\n/.exec((await unlessMissing(readFile(this.#path(ref, "exit"), "utf8"))) ?? "");
    return line ? { outcome: "exited", exitCode: Number(line[1]), finishedAtMs: Number(line[2]) } : undefined;
  }

  async remove(ref: InstanceRef): Promise<void> {
    await rm(this.#path(ref, "gate"), { force: true });
    await rm(this.#path(ref, "exit"), { force: true });
  }

  /** Where the kernel does not tell, the watcher ends at once, and Docker's word is all that there is. */
  async #watch(ref: InstanceRef, record: number): Promise<void> {
    if (this.launcher === undefined) return;
    const args = ["--record-exit", this.#path(ref, "gate")];
    const watcher = spawn(this.launcher.file, args, {
      cwd: "/",
      env: {},
      detached: true,
      stdio: ["ignore", record, "pipe"],
    });
    await new Promise((resolve) => watcher.once("error", resolve).stderr?.once("close", resolve).resume());
    watcher.unref();
  }

  #path(ref: InstanceRef, extension: string): string {
    return join(this.sandboxDir(ref.podUid), `${instanceName(ref)}.${extension}`);
  }
}
