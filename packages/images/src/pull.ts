import { createHash } from "node:crypto";
import { createWriteStream, existsSync } from "node:fs";
import { rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { messageOf } from "@podferry/core";
import pMap from "p-map";
import { hold } from "./cache/holds.ts";
import { CACHE_VERSION, entriesName, IMAGE_SUFFIX, type Layer, layerName, readEntries } from "./image.ts";
import { changesBetween, hasOtherOwners } from "./layers/changes.ts";
import type { Entry } from "./layers/entry.ts";
import { LayerTooLarge, listLayer, readEntry } from "./layers/read-layer.ts";
import { type Directory, EMPTY_TREE, lookUp, stackLayers } from "./layers/tree.ts";
import type { Descriptor, Manifest } from "./registry/manifest.ts";
import { sha256 } from "./sha256.ts";

const DOWNLOADS_AT_ONCE = 3;
const MAX_ACCOUNTS_BYTES = 2 ** 20;
/** What a file takes on disk besides its content, roughly. */
const BYTES_PER_ENTRY = 2048;

export interface BlobSource {
  readonly registry: string;
  get(path: string): Promise<AsyncIterable<Buffer>>;
  /** Truthy if `get` would succeed. */
  head(path: string): Promise<unknown>;
}

interface Pull {
  readonly dir: string;
  readonly scratch: string;
  readonly repository: BlobSource;
  readonly maxLayerBytes: number;
  readonly signal: AbortSignal;
  readonly count: (bytes: number) => void;
}

async function download(
  { repository, signal, count }: Pull,
  { hash, sizeBytes }: Descriptor,
  path: string,
): Promise<void> {
  const digest = createHash("sha256");
  let bytes = 0;
  async function* measured(source: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    for await (const chunk of source) {
      bytes += chunk.length;
      if (bytes > sizeBytes) throw new Error("it is larger than its manifest says");
      digest.update(chunk);
      count(chunk.length);
      yield chunk;
    }
  }
  const response = await repository.get(`blobs/sha256:${hash}`);
  await pipeline(response, measured, createWriteStream(path, { flush: true, highWaterMark: 2 ** 22 }), { signal });
  if (digest.digest("hex") !== hash) throw new Error("its content does not match its digest");
}

/** Naming a private layer's digest must not be enough to get it: a registry that has served it must vouch again. */
async function fetchLayer(pull: Pull, layer: Descriptor): Promise<Entry[]> {
  const { dir, scratch, repository, maxLayerBytes, signal } = pull;
  const { hash } = layer;
  const origin = `${hash}.from-${sha256(repository.registry).slice(0, 32)}`;
  const names = [layerName(hash), entriesName(hash), origin];
  if (names.every((name) => existsSync(join(dir, name))) && (await repository.head(`blobs/sha256:${hash}`))) {
    pull.count(layer.sizeBytes);
    return readEntries(dir, hash);
  }
  if (layer.sizeBytes > maxLayerBytes) throw new LayerTooLarge();
  await download(pull, layer, join(scratch, layerName(hash)));
  const entries = await listLayer(join(scratch, layerName(hash)), maxLayerBytes, signal);
  await writeFile(join(scratch, entriesName(hash)), await promisify(gzip)(JSON.stringify(entries), { level: 1 }), {
    flush: true,
  });
  await writeFile(join(scratch, origin), "");
  // One that is there stays: over NFS, replacing it would break a job that is reading it.
  for (const name of names) if (!existsSync(join(dir, name))) await rename(join(scratch, name), join(dir, name));
  return entries;
}

function explain(error: unknown, { hash }: Descriptor, { maxLayerBytes }: Pull): Error {
  const why =
    error instanceof LayerTooLarge
      ? `it expands past ${maxLayerBytes / 2 ** 30} GiB; to allow that, raise backend.imageCache.maxLayerGiB`
      : messageOf(error);
  return new Error(`layer sha256:${hash.slice(0, 12)}: ${why}`, { cause: error });
}

async function readSmallFile(tree: Directory, path: string, layerFiles: readonly string[]): Promise<string> {
  const node = lookUp(tree, path);
  if (node?.kind !== "leaf" || node.entry.size === 0) return "";
  if (node.entry.size > MAX_ACCOUNTS_BYTES) throw new Error(`the image's ${path} is larger than 1 MiB`);
  return String(await readEntry(layerFiles[node.layer] ?? "", node.index));
}

/** Fetches the layers that are missing, and returns the name of the image's record. */
export async function pullImage(pull: Pull, manifest: Manifest): Promise<string> {
  const { dir, scratch } = pull;
  const blobs = manifest.layers.map(({ hash }) => hash);
  const chains = blobs.map((_, index) => sha256(`chain ${blobs.slice(0, index + 1).join(" ")}`));
  await hold(dir, [manifest.hash, ...blobs, ...chains], scratch);

  const distinct = new Map(manifest.layers.map((layer) => [layer.hash, layer]));
  const fetchOne = async (layer: Descriptor): Promise<[string, Entry[]]> => [
    layer.hash,
    await fetchLayer(pull, layer).catch((error) => Promise.reject(explain(error, layer, pull))),
  ];
  const entriesOf = new Map(await pMap(distinct.values(), fetchOne, { concurrency: DOWNLOADS_AT_ONCE }));
  const trees = stackLayers(blobs.map((blob) => entriesOf.get(blob) ?? []));
  const layers = manifest.layers.map(
    ({ hash, sizeBytes }, index): Layer => ({
      blob: hash,
      chain: chains[index] ?? "",
      sizeBytes,
      unpackedBytes: (entriesOf.get(hash) ?? []).reduce((sum, { size }) => sum + size + BYTES_PER_ENTRY, 0),
      hasOwners: hasOtherOwners(changesBetween(trees[index - 1] ?? EMPTY_TREE, trees[index] ?? EMPTY_TREE)),
    }),
  );
  const layerFiles = blobs.map((blob) => join(dir, layerName(blob)));
  const read = (path: string): Promise<string> => readSmallFile(trees.at(-1) ?? EMPTY_TREE, path, layerFiles);
  const accounts = { passwd: await read("/etc/passwd"), group: await read("/etc/group") };

  const name = manifest.hash + IMAGE_SUFFIX;
  const record = JSON.stringify({ version: CACHE_VERSION, config: manifest.config, accounts, layers });
  await writeFile(join(scratch, name), record, { flush: true });
  await rename(join(scratch, name), join(dir, name));
  return name;
}
