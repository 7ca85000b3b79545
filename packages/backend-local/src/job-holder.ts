import { mkdtempSync, realpathSync, symlinkSync } from "node:fs";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { join } from "node:path";
import type { Mount } from "@podferry/core";
import { isWithin } from "@podferry/core/resolve";
import {
  holdPlan,
  type IdMap,
  joinNamespace,
  mountNew,
  NEW_MOUNT_NAMESPACE,
  newUserNamespace,
  type Step,
} from "@podferry/launcher";
import { readTextIfPresent } from "@podferry/system/files";
import type { JobMemory, LocalRuntimeOptions } from "./options.ts";
import { findIdMap, requireLauncher } from "./rootless/namespaces.ts";
import { isRoot, keepOwnIds } from "./user.ts";

const VOLUMES = "volumes";

/** One idle launcher that lives as long as the job's runner. */
export interface JobHolder {
  /** Nothing without namespaces. */
  readonly memory?: JobMemory;
  /** Whether the scheduler has sent SIGTERM to every process, and not only to the runner or its group. */
  hasSeenSweep(): boolean;
  close(): void;
}

export function usesMemory({ dir }: JobMemory, mounts: readonly Mount[]): boolean {
  return mounts.some(({ source }) => isWithin(dir, source));
}

/** Every id keeps its number, so that a container's map holds inside as it would outside. */
function keepIds(map: IdMap): Step[] {
  const same = (ranges: IdMap["uids"]): IdMap["uids"] => ranges.map((range) => ({ ...range, inside: range.outside }));
  return newUserNamespace({ ...map, uids: same(map.uids), gids: same(map.gids) });
}

/** The host's programs run without it. */
function launcherIfBuilt(options: LocalRuntimeOptions): string | undefined {
  try {
    return requireLauncher(options);
  } catch {
    return undefined;
  }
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
  const idMap = isRoot() || options.subordinateIds === false ? undefined : findIdMap();
  const withMemory = [...(idMap ? [keepIds(idMap)] : []), keepOwnIds()].map((enter) => [...enter, ...mount]);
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
