import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { IMAGE_HOLDER, type Remove } from "@podferry/images";
import { isOwnDirectory, rootsDirsOf } from "../images/pod-scratch.ts";
import { SHARED_MEMORY } from "./standard-mounts.ts";

/** What a container may write outside its volumes and its root, within its instance's directory. */
const SCRATCH_DIRECTORIES = ["tmp", "overlay", "home"];

export async function removeRootOf(instanceDir: string, podUid: string, remove: Remove): Promise<void> {
  for (const dir of rootsDirsOf(join(instanceDir, ".."), podUid).filter(isOwnDirectory))
    await remove(join(dir, basename(instanceDir)));
}

/** Containers may have copied secrets there. */
export async function removeScratch(
  sandboxDir: string,
  podUid: string,
  instanceDirs: readonly string[],
  remove: Remove,
): Promise<void> {
  const paths = instanceDirs.flatMap((dir) => SCRATCH_DIRECTORIES.map((name) => join(dir, name)));
  const roots = rootsDirsOf(sandboxDir, podUid).filter(isOwnDirectory);
  await Promise.all([join(sandboxDir, SHARED_MEMORY), ...roots, ...paths].filter(existsSync).map(remove));
  rmSync(join(sandboxDir, IMAGE_HOLDER), { force: true });
}
