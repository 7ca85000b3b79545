import { readdir } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { unlessMissing } from "@podferry/system/files";

const READS_AT_ONCE = 32;

/** Ask before opening what another machine writes: NFS remembers for up to a minute that a name was missing. */
export async function isListed(path: string): Promise<boolean> {
  return (await unlessMissing(readdir(dirname(path))))?.includes(basename(path)) ?? false;
}

export async function missingAmong(paths: readonly string[]): Promise<string[]> {
  const missing: string[] = [];
  for (let at = 0; at < paths.length; at += READS_AT_ONCE) {
    const some = paths.slice(at, at + READS_AT_ONCE);
    const listed = await Promise.all(some.map(isListed));
    missing.push(...some.filter((_, index) => !listed[index]));
  }
  return missing;
}
