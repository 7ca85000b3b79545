import type { ChildProcess } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { indexLogTimes } from "@podferry/logs/time-index";
import { readTextIfPresent } from "@podferry/system/files";
import { ifPossible } from "@podferry/system/if-possible";
import { isLaunchStage } from "../launchers/env-wrapper.ts";
import type { ExecContext } from "../launchers/launcher.ts";
import { currentBoot, processes } from "../processes/process-table.ts";
import {
  descendantsOf,
  isAlive,
  isFirstInContainer,
  isInContainer,
  killSession,
  type ProcessId,
  sendSignal,
} from "../processes/process-tree.ts";
import { type Claim, readReport } from "./records.ts";

const ADOPTED_POLL_MS = 200;
const MAX_LAUNCH_POLL_MS = 25;
const KILL_PATIENCE_MS = 5000;

export function isShimAlive(claim: Claim): boolean {
  return claim.boot === currentBoot() && isAlive(claim);
}

/** An instance whose shim was alive when this process last looked. */
export class RunningInstance {
  /** Resolves when the shim has gone. */
  readonly ended: Promise<void>;
  wasKilled = false;
  #hasEnded = false;
  #main: ProcessId | undefined;
  #launched = false;
  readonly #endListeners = new Set<() => void>();
  #poll: NodeJS.Timeout | undefined;
  readonly #stopIndexing: () => void;

  /** `shim` and `execContext` are given if this process has started it. */
  constructor(
    readonly dir: string,
    readonly claim: Claim,
    private readonly shim?: ChildProcess,
    readonly execContext?: ExecContext,
  ) {
    this.#stopIndexing = indexLogTimes(dir);
    this.ended = new Promise((resolve) => {
      const end = (): void => {
        this.#hasEnded = true;
        this.release();
        resolve();
        for (const listener of this.#endListeners) listener();
      };
      if (shim) shim.once("exit", end);
      else this.#poll = setInterval(() => ifPossible(() => !isAlive(claim)) && end(), ADOPTED_POLL_MS);
    });
  }

  /** Unlike a reaction to `ended`, this can be taken back, so weeks of probes leave nothing behind. */
  onEnd(listener: () => void): () => void {
    this.#endListeners.add(listener);
    return () => this.#endListeners.delete(listener);
  }

  /** The container's own process, once it runs the command. Nothing if the instance ends first. */
  launchedProcess(): Promise<number | undefined> {
    return this.#pollFor(() => {
      const report = this.#launched ? undefined : readReport(this.dir);
      const pid = report?.hasStarted === false ? undefined : this.#findMain();
      if (pid === undefined) return undefined;
      this.#launched ||= report?.hasStarted ?? !isLaunchStage(processes.commandLine(pid));
      return this.#launched ? pid : undefined;
    });
  }

  /** False if the instance ends first. Where there is a report, that is all that must be read. */
  async hasLaunched(): Promise<boolean> {
    for (let round = 3; !this.#hasEnded; round++) {
      const report = readReport(this.dir);
      if (!report) return (await this.launchedProcess()) !== undefined;
      if (report.hasStarted) return true;
      await Promise.race([this.ended, sleep(Math.min(round, MAX_LAUNCH_POLL_MS))]);
    }
    return false;
  }

  async stop(): Promise<void> {
    const pid = await this.launchedProcess();
    if (pid !== undefined) sendSignal(pid, this.claim.stopSignal);
  }

  /** Killing only the container lets the launcher tidy up and the shim record the exit. */
  async kill(): Promise<void> {
    this.wasKilled = true;
    const lastResort = setTimeout(() => killSession(this.claim), KILL_PATIENCE_MS);
    try {
      const pid = await this.#pollFor(() => this.#findMain());
      if (pid !== undefined) sendSignal(pid, "SIGKILL");
    } finally {
      clearTimeout(lastResort);
    }
  }

  /** Stops watching. The container runs on. */
  release(): void {
    clearInterval(this.#poll);
    this.#stopIndexing();
    this.shim?.unref();
  }

  async #pollFor(look: () => number | undefined): Promise<number | undefined> {
    for (let round = 1; !this.#hasEnded && isAlive(this.claim); round++) {
      const pid = look();
      if (pid !== undefined) return pid;
      await sleep(Math.min(round, MAX_LAUNCH_POLL_MS));
    }
    return undefined;
  }

  #couldBeMain(pid: number): boolean {
    if (this.claim.launcher === "plain") return pid === Number(readTextIfPresent(join(this.dir, "pid")));
    // It may share its PID namespace, and that launcher has no helper inside.
    return this.claim.launcher === "native" ? isInContainer(pid) : isFirstInContainer(pid);
  }

  #findMain(): number | undefined {
    if (this.#main && isAlive(this.#main)) return this.#main.pid;
    // Until the command runs, what was found may have been one of the launcher's helpers.
    if (this.#launched) return undefined;
    for (const pid of descendantsOf(this.claim.pid)) {
      if (!this.#couldBeMain(pid)) continue;
      this.#main = processes.find(pid);
      return this.#main?.pid;
    }
    return undefined;
  }
}
