/** For `shareProcessNamespace`: a launcher that holds the pod's PID namespace, and the user namespace that owns it. */
import { rmSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { holdPlan, MOUNT, mountNew, NAMESPACE, NEW_MOUNT_NAMESPACE, type Step } from "@podferry/launcher";
import { readTextIfPresent } from "@podferry/system/files";
import { parseJson } from "@podferry/system/json";
import { currentBoot, processes } from "../processes/process-table.ts";
import { isAlive, type ProcessId, sendSignal } from "../processes/process-tree.ts";

const PAUSE_FILE = "pause";

/** The pause process's parent, if it runs. The namespace is that of its children. */
export function pauseOf(sandboxDir: string): number | undefined {
  const record = parseJson(readTextIfPresent(join(sandboxDir, PAUSE_FILE)) ?? "") as
    | (ProcessId & { boot: string })
    | undefined;
  return record?.boot === currentBoot() && isAlive(record) ? record.pid : undefined;
}

/** `enter` makes the user namespace. */
export async function startPause(
  launcher: string,
  sandboxDir: string,
  enter: readonly Step[],
  inJob: boolean,
): Promise<number> {
  const holder = await holdPlan(launcher, [
    ...enter,
    ["unshare", NAMESPACE.pid],
    ["supervise", 0],
    // Containers can read its list of mounts.
    ...NEW_MOUNT_NAMESPACE,
    ["chdir", sandboxDir],
    mountNew("tmpfs", ".", MOUNT.readOnly),
    ["chdir", sandboxDir],
    ["pivot"],
    ["undumpable"],
    ["reap", Number(inJob)],
  ]);
  holder.unref();
  if (inJob) (holder.stdin as Socket).unref();
  else holder.stdin?.destroy();
  const { pid, bornMs } = processes.find(holder.pid ?? 0) ?? {};
  try {
    if (pid === undefined) throw new Error("the pod's pause process was killed as it started");
    writeFileSync(join(sandboxDir, PAUSE_FILE), JSON.stringify({ pid, bornMs, boot: currentBoot() }));
    return pid;
  } catch (error) {
    holder.kill("SIGKILL");
    throw error;
  }
}

export function stopPause(sandboxDir: string): void {
  const pid = pauseOf(sandboxDir);
  if (pid !== undefined) sendSignal(pid, "SIGKILL");
  rmSync(join(sandboxDir, PAUSE_FILE), { force: true });
}
