import { lstatSync, mkdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isLocalDisk } from "../processes/mount-table.ts";

/** Both places that a pod's roots can be in. */
export function rootsDirsOf(sandboxDir: string, podUid: string): [inSandbox: string, inTmp: string] {
  return [join(sandboxDir, "roots"), join(tmpdir(), `podferry-roots-${podUid}`)];
}

export function isOwnDirectory(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isDirectory() === true && stats.uid === process.getuid?.();
}

/** For writable roots, and images that are unpacked for one pod: many small files, so on a local disk if there is one. */
export function makeRootsDir(sandboxDir: string, podUid: string): string {
  const [inSandbox, inTmp] = rootsDirsOf(sandboxDir, podUid);
  const dir = isLocalDisk(sandboxDir) || !isLocalDisk(tmpdir()) ? inSandbox : inTmp;
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  if (!isOwnDirectory(dir)) throw new Error(`${dir} belongs to another user`);
  return dir;
}
