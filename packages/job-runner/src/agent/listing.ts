import { readdir } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { unlessMissing } from "@podferry/system/files";

const READS_AT_ONCE = 32;

/** Ask before opening what another machine writes: NFS remembers for up to a minute that a name was missing. */
export async function isListed(path: string): Promise<boolean> {
  return (await unlessMissing(readdir(dirname(path))))?.includes(basename(path)) ?? false;
}

/** What `read` finds, with a few reads under way at a time. */
export async function gather<Found>(
  names: readonly string[],
  read: (name: string) => Promise<Found | undefined>,
): Promise<Found[]> {
  const found: (Found | undefined)[] = [];
  for (let at = 0; at < names.length; at += READS_AT_ONCE)
    found.push(...(await Promise.all(names.slice(at, at + READS_AT_ONCE).map(read))));
  return found.filter((each) => each !== undefined);
}

export function missingAmong(paths: readonly string[]): Promise<string[]> {
  return gather(paths, async (path) => ((await isListed(path)) ? undefined : path));
}
