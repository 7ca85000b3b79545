import { mkdtempSync, realpathSync, symlinkSync } from "node:fs";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { join } from "node:path";
import type { Mount } from "@podferry/core";
import { isWithin } from "@podferry/core/resolve";
import { holdPlan, joinNamespace, mountNew, NEW_MOUNT_NAMESPACE, type Step } from "@podferry/launcher";
import { readTextIfPresent } from "@podferry/system/files";
import type { JobMemory, LocalRuntimeOptions, ParentNamespaces } from "./options.ts";
import { launcherIfBuilt, parentChoices } from "./rootless/parent-namespace.ts";
import { networkOf } from "./sandbox/network-record.ts";

const VOLUMES = "volumes";

/** One idle launcher that lives as long as the job's runner. */
export interface JobHolder {
  /** Nothing without namespaces. */
  readonly memory?: JobMemory;
  /** Whether the scheduler has sent SIGTERM to every process, and not only to the runner or its group. */
  hasSeenSweep(): boolean;
  close(): void;
}

/** What a container must nest in. The holder of a pod's network is in the job's namespaces. */
export function parentOf(
  sandboxDir: string,
  mounts: readonly Mount[],
  memory: JobMemory | undefined,
): ParentNamespaces | undefined {
  return (
    networkOf(sandboxDir) ?? (memory && mounts.some(({ source }) => isWithin(memory.dir, source)) ? memory : undefined)
  );
}

function hasPendingTerm(pid: number): boolean {
  const mask = readTextIfPresent(`/proc/${pid}/status`)?.match(/^ShdPnd:\s*(\w+)/m)?.[1] ?? "0";
  return ((BigInt(`0x${mask}`) >> BigInt(constants.signals.SIGTERM - 1)) & 1n) === 1n;
}

/** Its tmpfs is mounted in no namespace but the job's, so the kernel frees it even if every process is killed at once. */
export async function openJobHolder(options: LocalRuntimeOptions): Promise<JobHolder | undefined> {
  const launcher = launcherIfBuilt(options);
  if (!launcher) return undefined;
  const point = realpathSync(mkdtempSync(join(options.stateDir, "memory-")));
  const mount: Step[] = [
    ...NEW_MOUNT_NAMESPACE,
    mountNew("tmpfs", point, 0, "mode=700"),
    ["directory", join(point, VOLUMES)],
  ];
  const withMemory = parentChoices(options).map((enter) => [...enter, ...mount]);
  for (const steps of [...withMemory, []]) {
    const holder = await holdPlan(launcher, steps).catch(() => undefined);
    if (holder?.pid === undefined) continue;
    const { pid } = holder;
    holder.unref();
    const lifeline = (holder.stdin as Socket).unref();
    // A launcher blocks all signals, so one that it was sent stays pending.
    const watching = { hasSeenSweep: () => hasPendingTerm(pid), close: () => lifeline.destroy() };
    if (steps.length === 0) return watching;
    // Hidden by the tmpfs inside the namespace, so one path serves on both sides.
    const dir = join(point, VOLUMES);
    symlinkSync(`/proc/${pid}/root${dir}`, dir);
    return { ...watching, memory: { dir, pid, enter: ["user", "mnt"].map((kind) => joinNamespace(pid, kind)) } };
  }
  return undefined;
}
