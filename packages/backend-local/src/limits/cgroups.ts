import { accessSync, constants, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { isWithin } from "@podferry/core/resolve";
import { readTextIfPresent } from "@podferry/system/files";
import { ifPossible } from "@podferry/system/if-possible";
import { type MountEntry, mountTable } from "../processes/mount-table.ts";

/** Under version 2 a cgroup holds either processes or children with limits, so podferry moves itself into this child. */
const OWN_LEAF = "podferry";
const CPU_PERIOD_US = 100_000;

export type Controller = "memory" | "cpu";

export interface Cgroup {
  readonly dir: string;
  readonly version: 1 | 2;
}

/** `membership` is the text of /proc/self/cgroup. */
export function locateCgroup(
  controller: Controller,
  membership: string,
  mounts: readonly MountEntry[],
): Cgroup | undefined {
  const lines = membership.split("\n").flatMap((line) => {
    const [, controllers, path = ""] = /^\d+:([^:]*):(\/.*)$/.exec(line) ?? [];
    return controllers === undefined ? [] : [{ controllers, path }];
  });
  const own = lines.find(({ controllers }) => controllers.split(",").includes(controller));
  const path = (own ?? lines.find(({ controllers }) => controllers === ""))?.path;
  const fits = ({ type, options }: MountEntry): boolean =>
    own ? type === "cgroup" && options.includes(controller) : type === "cgroup2";
  const mount = path === undefined ? undefined : mounts.findLast((entry) => fits(entry) && isWithin(entry.root, path));
  if (!mount || path === undefined) return undefined;
  const dir = join(mount.point, relative(mount.root, path));
  return own ? { dir, version: 1 } : { dir: basename(dir) === OWN_LEAF ? dirname(dir) : dir, version: 2 };
}

export function ownCgroup(controller: Controller): Cgroup | undefined {
  return locateCgroup(controller, readTextIfPresent("/proc/self/cgroup") ?? "", mountTable());
}

const wordsIn = (dir: string, file: string): string[] => readTextIfPresent(join(dir, file))?.match(/\S+/g) ?? [];

/** Podferry's own cgroup, if it may make children there. One that it shares, as with a terminal's shell, is not its own. */
export function delegatedCgroup(controller: Controller, inJob: boolean): Cgroup | undefined {
  const cgroup = ownCgroup(controller);
  if (!cgroup) return undefined;
  try {
    accessSync(cgroup.dir, constants.W_OK);
  } catch {
    return undefined;
  }
  if (cgroup.version === 1) return cgroup;
  const members = wordsIn(cgroup.dir, "cgroup.procs").map(Number);
  // systemd could not start a service again in a cgroup that has children with limits, unless it knows of the leaf.
  if (cgroup.dir.endsWith(".service") && members.length > 0) return undefined;
  const isAlone = inJob || members.every((pid) => pid === process.pid);
  return isAlone && wordsIn(cgroup.dir, "cgroup.controllers").includes(controller) ? cgroup : undefined;
}

/** The process may have ended, the kernel may lack swap accounting, or the parent's quota may be the stricter one. */
function attempt(path: string, value: string | number): void {
  ifPossible(() => writeFileSync(path, String(value), { flag: "r+" }));
}

function enable({ dir }: Cgroup, controller: Controller): void {
  if (wordsIn(dir, "cgroup.subtree_control").includes(controller)) return;
  mkdirSync(join(dir, OWN_LEAF), { recursive: true });
  for (const pid of wordsIn(dir, "cgroup.procs")) attempt(join(dir, OWN_LEAF, "cgroup.procs"), pid);
  writeFileSync(join(dir, "cgroup.subtree_control"), `+${controller}`);
}

/** Makes a child with the limit, in bytes or cores, and returns it. */
export function limitedCgroup(parent: Cgroup, name: string, controller: Controller, limit: number): Cgroup {
  const dir = join(parent.dir, name);
  if (parent.version === 2) enable(parent, controller);
  mkdirSync(dir, { recursive: true });
  const [bytes, quota] = [String(Math.ceil(limit)), Math.max(Math.round(limit * CPU_PERIOD_US), 1000)];
  if (controller === "cpu" && parent.version === 1) attempt(join(dir, "cpu.cfs_quota_us"), quota);
  else if (controller === "cpu") writeFileSync(join(dir, "cpu.max"), `${quota} ${CPU_PERIOD_US}`);
  else if (parent.version === 1) {
    writeFileSync(join(dir, "memory.limit_in_bytes"), bytes);
    attempt(join(dir, "memory.memsw.limit_in_bytes"), bytes);
  } else {
    writeFileSync(join(dir, "memory.max"), bytes);
    attempt(join(dir, "memory.swap.max"), 0);
    // As the kubelet has it: the whole container is killed, not only its largest process.
    attempt(join(dir, "memory.oom.group"), 1);
  }
  return { dir, version: parent.version };
}

export function oomKillsIn({ dir, version }: Cgroup): number {
  const text = readTextIfPresent(join(dir, version === 1 ? "memory.oom_control" : "memory.events"));
  return Number(text?.match(/^oom_kill (\d+)/m)?.[1] ?? 0);
}
