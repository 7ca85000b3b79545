import { chmodSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { type InstanceSpec, isWithin, type Mount } from "@podferry/core";

export const SHARED_MEMORY = "shm";

export function openToAll(source: string, target: string): Mount {
  mkdirSync(source, { recursive: true });
  chmodSync(source, 0o1777);
  return { source, target, readOnly: false };
}

export function hostMounts(directories: readonly string[] = []): Mount[] {
  return directories.map((dir) => ({ source: dir, target: dir, readOnly: true }));
}

/** The pod's mounts, after what every container gets and `more`, unless one of the pod's covers it. */
export function standardMounts({ sandbox, security, mounts }: InstanceSpec, more: readonly Mount[] = []): Mount[] {
  const own = mounts.map((mount) => ({ ...mount, target: resolve("/", mount.target) }));
  const names = ["hosts", "resolv.conf", "hostname"].map((name) => ({
    source: join(sandbox.dir, name),
    target: `/etc/${name}`,
    readOnly: security.readOnlyRootFilesystem === true,
  }));
  const standard = [...names, ...more, openToAll(join(sandbox.dir, SHARED_MEMORY), "/dev/shm")];
  return [...standard.filter(({ target }) => !own.some((mount) => isWithin(mount.target, target))), ...own];
}
