import { chmodSync, existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { type InstanceSpec, isWithin, type Mount, removeTree } from "@podferry/core";

/** What a container may write outside its volumes, within its instance's directory. */
const SCRATCH_DIRECTORIES = ["tmp", "overlay", "home"];
const SHARED_MEMORY = "shm";

function openToAll(source: string, target: string): Mount {
  mkdirSync(source, { recursive: true });
  chmodSync(source, 0o1777);
  return { source, target, readOnly: false };
}

/** The pod's mounts, after what every container gets unless one of them covers it. */
export function standardMounts({ sandbox, security, mounts }: InstanceSpec, dir: string): Mount[] {
  const own = mounts.map((mount) => ({ ...mount, target: resolve("/", mount.target) }));
  const names = ["hosts", "resolv.conf", "hostname"].map((name) => ({
    source: join(sandbox.dir, name),
    target: `/etc/${name}`,
    readOnly: security.readOnlyRootFilesystem === true,
  }));
  const tmp = security.readOnlyRootFilesystem ? undefined : openToAll(join(dir, "tmp"), "/tmp");
  const scratch = tmp ? [tmp, { ...tmp, target: "/var/tmp" }] : [];
  const standard = [...names, ...scratch, openToAll(join(sandbox.dir, SHARED_MEMORY), "/dev/shm")];
  return [...standard.filter(({ target }) => !own.some((mount) => isWithin(mount.target, target))), ...own];
}

/** Containers may have copied secrets there. */
export async function removeScratch(sandboxDir: string, instanceDirs: readonly string[]): Promise<void> {
  const paths = instanceDirs.flatMap((dir) => SCRATCH_DIRECTORIES.map((name) => join(dir, name)));
  await Promise.all([join(sandboxDir, SHARED_MEMORY), ...paths].filter(existsSync).map(removeTree));
}
