import { chmod, mkdir, readdir, readlink, rename, rm, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readIfPresent, removeTree, unlessMissing } from "@podferry/system/files";
import { partsOf } from "../../engine/resolve/paths.ts";
import type { VolumeFile } from "../../engine/resolve/volume-files.ts";

const DATA_LINK = "..data";
const DRAFT_LINK = "..data_tmp";

async function holds(dir: string, files: readonly VolumeFile[]): Promise<boolean> {
  const entries = await unlessMissing(readdir(dir, { recursive: true, withFileTypes: true }));
  if (entries?.filter((entry) => entry.isFile()).length !== files.length) return false;
  const same = await Promise.all(
    files.map(async ({ path, data }) => (await readIfPresent(join(dir, path)).catch(() => undefined))?.equals(data)),
  );
  return same.every(Boolean);
}

/** Gives paths to the pod's `fsGroup`. */
type ChangeGroup = (paths: readonly string[]) => Promise<void>;

async function fill(dir: string, files: readonly VolumeFile[], changeGroup: ChangeGroup | undefined): Promise<void> {
  const written: string[] = [];
  const settle = async (path: string, mode: number, groupBits: number): Promise<void> => {
    await chmod(path, changeGroup ? mode | groupBits : mode);
    written.push(path);
  };
  const parents = files.flatMap(({ path }) =>
    partsOf(path).map((_, index, parts) => join(dir, ...parts.slice(0, index))),
  );
  for (const parent of new Set([dir, ...parents])) {
    await mkdir(parent);
    await settle(parent, 0o755, 0o2550);
  }
  for (const { path, data, mode } of files) {
    await writeFile(join(dir, path), data, { mode: 0o600, flag: "wx" });
    await settle(join(dir, path), mode, 0o440);
  }
  await changeGroup?.(written);
}

function datedName(): string {
  const [seconds = ""] = new Date().toISOString().split(".");
  return `..${seconds.replace(/\D/g, "_")}.${Math.floor(Math.random() * 2 ** 32)}`;
}

/**
 * The kubelet's layout: the files sit in a dated directory, `..data` links to it, and each top-level name links through
 * `..data`. Renaming a new link over `..data` changes all files at once. A call also tidies up after one that was cut off.
 */
export async function writeVolume(dir: string, files: readonly VolumeFile[], changeGroup?: ChangeGroup): Promise<void> {
  let current = await unlessMissing(readlink(join(dir, DATA_LINK)));
  if (current === undefined || !(await holds(join(dir, current), files))) {
    current = datedName();
    await fill(join(dir, current), files, changeGroup);
    await rm(join(dir, DRAFT_LINK), { force: true });
    await symlink(current, join(dir, DRAFT_LINK));
    await rename(join(dir, DRAFT_LINK), join(dir, DATA_LINK));
  }
  const wanted = new Set(files.map(({ path }) => partsOf(path)[0] ?? path));
  for (const entry of await readdir(dir, { withFileTypes: true })) {
    if (wanted.delete(entry.name) || entry.name === DATA_LINK || entry.name === current) continue;
    // Anything else is a mount point that a runtime made for a volume inside this one.
    if (entry.name.startsWith("..") || entry.isSymbolicLink()) await removeTree(join(dir, entry.name));
  }
  await Promise.all([...wanted].map((name) => symlink(join(DATA_LINK, name), join(dir, name))));
}
