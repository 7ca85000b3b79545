import { existsSync, type Stats } from "node:fs";
import { lstat, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { unlessMissing } from "@podferry/system/files";
import { IMAGE_SUFFIX, type Image, readRecord } from "../image.ts";
import { keyOf, withHeldKeys } from "./holds.ts";
import { NAMES_DIR, type NameRecord } from "./names.ts";
import { type CachedImage, type CacheLimits, keysToKeep } from "./retention.ts";
import { ABANDONED_MS, type Remove, SCRATCH_PREFIX, withScratch } from "./scratch.ts";

type Listing = readonly (readonly [name: string, stats: Stats])[];

async function list(dir: string, pattern: RegExp): Promise<Listing> {
  const names = (await readdir(dir)).filter((name) => pattern.test(name));
  const all = await Promise.all(names.map((name) => unlessMissing(lstat(join(dir, name)))));
  return names.flatMap((name, index) => (all[index] ? [[name, all[index]] as const] : []));
}

function survey(dir: string, files: Listing): { images: CachedImage[]; bytesByKey: Map<string, number> } {
  const images: CachedImage[] = [];
  const unpackedBytes = new Map<string, number>();
  for (const [name, stats] of files.filter(([name]) => name.endsWith(IMAGE_SUFFIX) || name.endsWith(".sif"))) {
    // A torn record names no layers. One of a newer release stops the pruning, since its layers would look unused.
    const layers = (name.endsWith(IMAGE_SUFFIX) && readRecord<Image>(join(dir, name))?.layers) || [];
    for (const layer of layers) unpackedBytes.set(layer.chain, layer.unpackedBytes);
    const parts = layers.flatMap(({ blob, chain }) => [blob, chain]);
    images.push({ key: keyOf(name), usedAtMs: stats.mtimeMs, parts });
  }
  const bytesByKey = new Map<string, number>();
  for (const [name, stats] of files) {
    const key = keyOf(name);
    bytesByKey.set(
      key,
      (bytesByKey.get(key) ?? 0) + (stats.isDirectory() ? (unpackedBytes.get(key) ?? 0) : stats.size),
    );
  }
  return { images, bytesByKey };
}

async function removeStaleNames(dir: string): Promise<void> {
  for (const name of (await unlessMissing(readdir(join(dir, NAMES_DIR)))) ?? []) {
    const path = join(dir, NAMES_DIR, name);
    const record = readRecord<NameRecord>(path);
    if (record && !existsSync(join(dir, record.file))) await rm(path, { force: true });
  }
}

export async function prune(dir: string, limits: CacheLimits, remove: Remove): Promise<void> {
  for (const [name, { mtimeMs }] of await list(dir, new RegExp(`^${SCRATCH_PREFIX}`)))
    if (Date.now() - mtimeMs > ABANDONED_MS) await remove(join(dir, name));
  // Removing a tree takes long, so it is only moved away while holders wait.
  await withScratch(dir, remove, (trash) =>
    withHeldKeys(dir, async (held) => {
      const files = await list(dir, /^[0-9a-f]{64}\./);
      const kept = keysToKeep({ ...survey(dir, files), held }, limits, Date.now());
      for (const [name] of files.filter(([name]) => !kept.has(keyOf(name))))
        await unlessMissing(rename(join(dir, name), join(trash, name)));
      await removeStaleNames(dir);
    }),
  );
}
