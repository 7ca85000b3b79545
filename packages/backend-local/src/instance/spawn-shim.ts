import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import type { InstanceSpec } from "@podferry/core";
import { FIRST_PASSED_FD, type Launch } from "../launchers/launcher.ts";
import { signalNumber } from "../launchers/stop-signal.ts";
import { DEFAULT_LOG_LIMITS, type LauncherName, type LocalRuntimeOptions } from "../options.ts";
import { currentBoot, processes } from "../processes/process-table.ts";
import { onTerminal, terminalRecord } from "../sessions/terminal.ts";
import { type Claim, reserveExit, writeClaim, writeExecContext } from "./records.ts";
import { RunningInstance } from "./running-instance.ts";
import { STREAM_DIRS, shimScript } from "./shim.ts";
import { shimName } from "./unrecorded.ts";

interface ShimRequest {
  readonly dir: string;
  readonly podUid: string;
  readonly container: InstanceSpec["container"];
  readonly launcher: LauncherName;
  readonly launch: Launch;
}

/** If this rejects, the command has not run and never will. */
export async function spawnShim(request: ShimRequest, options: LocalRuntimeOptions): Promise<RunningInstance> {
  const { dir, container, launcher, launch } = request;
  const tty = container.tty === true;
  const signalName = container.lifecycle?.stopSignal || launch.stopSignal || "SIGTERM";
  const stopSignal = signalNumber(signalName);
  if (stopSignal === undefined)
    throw new Error(`the stop signal ${JSON.stringify(signalName)} is not known; set lifecycle.stopSignal`);
  const splitsOutput = container.stdin === true && !tty;
  const user = launch.execContext.identity?.user ?? launch.execContext.user;
  for (const name of splitsOutput ? STREAM_DIRS : []) mkdirSync(join(dir, name), { recursive: true });
  const script = shimScript({
    splitsOutput,
    logs: options.logs ?? DEFAULT_LOG_LIMITS,
    // A terminal hangs up when its input ends.
    stdin: container.stdin === true || tty,
    stragglers: launcher === "plain",
    diesWithParent: options.inJob === true,
  });
  const { argv, env } = tty ? onTerminal(launch, terminalRecord(dir)) : launch;
  const cpus = options.shareOf?.(request.podUid)?.cpus;
  const pinned = cpus ? ["taskset", "--cpu-list", cpus.join()] : [];
  reserveExit(dir);
  // No later process enters a job's container, so its variables need not be on disk.
  writeExecContext(dir, options.inJob ? { ...launch.execContext, env: [] } : launch.execContext);
  const shim = spawn("/bin/sh", ["-c", script, shimName(options.ownerId, request.podUid), ...pinned, ...argv], {
    cwd: dir,
    env: { PATH: "/usr/bin:/bin", ...env },
    detached: true,
    stdio: ["pipe", ...Array<"ignore">(FIRST_PASSED_FD - 1).fill("ignore"), ...(launch.descriptors ?? [])],
  });
  if (shim.pid === undefined) throw (await once(shim, "error"))[0];
  const lifeline = (shim.stdin as Socket).on("error", () => {});
  try {
    const info = processes.find(shim.pid);
    if (!info) throw new Error("the container's shim was killed as it started");
    const claim: Claim = {
      pid: info.pid,
      bornMs: info.bornMs,
      boot: currentBoot(),
      startedAtMs: Date.now(),
      launcher,
      stopSignal: stopSignal,
      stdin: container.stdin ? (container.stdinOnce ? "once" : "open") : "none",
      tty,
      splitsOutput,
      user: user && { uid: user.uid, gid: user.gid, supplementalGroups: user.groups },
    };
    writeClaim(dir, claim);
    const instance = new RunningInstance(dir, claim, shim, launch.execContext);
    if (options.inJob) lifeline.unref().write("\n");
    else lifeline.end("\n");
    return instance;
  } catch (error) {
    shim.kill("SIGKILL");
    throw error;
  }
}
