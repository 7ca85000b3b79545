/** What a container mounts: each layer as a directory or a squashfs file, or the whole image as one directory. */
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { chmod, mkdir, rename } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { outputOf } from "@podferry/launcher";
import { removeTree, syncPath } from "@podferry/system/files";
import { singleflight } from "@podferry/system/singleflight";
import pMap from "p-map";
import { type Remove, withScratch } from "./cache/scratch.ts";
import { type Image, type Layer, layerName, readEntries } from "./image.ts";
import { type Changes, changesBetween } from "./layers/changes.ts";
import { type Directory, EMPTY_TREE, stackLayers } from "./layers/tree.ts";
import type { Owners } from "./layers/write-tar.ts";

const LAYERS_AT_ONCE = 2;
/** A login node is shared. */
const MAX_COMPRESSORS = 4;

/** Runs programs as the root of the containers that will use the files. */
export interface Unpacker {
  readonly owners: Owners;
  /** Differs between id maps, since it decides who owns the files on disk. */
  readonly mapName: string;
  run(argv: readonly string[], input: Readable, signal?: AbortSignal): Promise<unknown>;
  readonly remove: Remove;
}

/** Makes the file or directory `draft` from a tar stream. */
type Writer = (tar: Readable, draft: string) => Promise<unknown>;

/** From the first `from` layers to the first `to`. */
type Span = readonly [from: number, to: number];

const underWay = new Map<string, Promise<void>>();
const stacks = new WeakMap<Image, Promise<Directory[]>>();

async function changesIn(image: Image, [from, to]: Span): Promise<Changes> {
  const { dir, layers } = image;
  const stack = stacks.get(image) ?? Promise.all(layers.map(({ blob }) => readEntries(dir, blob))).then(stackLayers);
  stacks.set(image, stack);
  const trees = await stack;
  return changesBetween(trees[from - 1] ?? EMPTY_TREE, trees[to - 1] ?? EMPTY_TREE);
}

async function tarBetween(image: Image, span: Span, owners: Owners): Promise<Readable> {
  const [changes, { tarOf }] = await Promise.all([changesIn(image, span), import("./layers/write-tar.ts")]);
  const layerFiles = image.layers.map(({ blob }) => join(image.dir, layerName(blob)));
  return tarOf(changes, layerFiles, owners);
}

async function make(path: string, remove: Remove, tar: () => Promise<Readable>, write: Writer): Promise<string> {
  if (existsSync(path)) return path;
  await singleflight(underWay, path, () =>
    withScratch(dirname(path), remove, async (scratch) => {
      const draft = join(scratch, basename(path));
      await write(await tar(), draft);
      // Another process may have been quicker.
      if (!existsSync(path)) await rename(draft, path).catch((error) => existsSync(path) || Promise.reject(error));
    }),
  );
  return path;
}

function extract(image: Image, span: Span, path: string, unpacker: Unpacker, signal?: AbortSignal): Promise<string> {
  const { owners, run, remove } = unpacker;
  const write: Writer = async (tar, draft) => {
    await mkdir(draft);
    await chmod(draft, 0o755);
    const ownership = owners === "real" ? "--numeric-owner" : "--no-same-owner";
    await run(["tar", "-xpf", "-", ownership, "-C", draft], tar, signal);
  };
  return make(path, remove, () => tarBetween(image, span, owners), write);
}

const ownersOf = (layer: Layer, wanted: Owners): Owners => (layer.hasOwners ? wanted : "root");

export function squashfsPath({ dir }: Image, layer: Layer, owners: Owners): string {
  return join(dir, `${layer.chain}.${ownersOf(layer, owners)}.squashfs`);
}

/** Before 4.6, mksquashfs drops a leading `/` or `../` from a symbolic link that needs an extended tar header. */
function hasFragileLink({ leaves }: Changes): boolean {
  const isPlain = (text: string): boolean => /^[ -~]{0,100}$/.test(text);
  return [...leaves].some(
    ([{ entry }, names]) => /^[./]/.test(entry.target ?? "") && ![entry.target ?? "", ...names].every(isPlain),
  );
}

/** Beside the image's other files. `mksquashfs` reads tar since 4.5. A layer that it would get wrong is left out. */
export async function squashLayers(
  image: Image,
  mksquashfs: string,
  owners: Owners,
  signal: AbortSignal,
): Promise<void> {
  const options = [
    ...["-tar", "-comp", "zstd", "-Xcompression-level", "1", "-no-xattrs", "-no-duplicates", "-quiet", "-no-progress"],
    ...["-root-mode", "755", "-root-uid", "0", "-root-gid", "0", "-mem", "128M"],
    ...["-processors", String(Math.min(availableParallelism(), MAX_COMPRESSORS))],
  ];
  const write: Writer = async (tar, draft) => {
    await outputOf(spawn(mksquashfs, ["-", draft, ...options], { signal, killSignal: "SIGKILL" }), tar);
    await syncPath(draft);
  };
  const isFaulty = / 4\.5\b/.test(String(await outputOf(spawn(mksquashfs, ["-version"]))).split("\n", 1)[0] ?? "");
  const squash = async (layer: Layer, index: number): Promise<void> => {
    if (isFaulty && hasFragileLink(await changesIn(image, [index, index + 1]))) return;
    const tar = (): Promise<Readable> => tarBetween(image, [index, index + 1], ownersOf(layer, owners));
    await make(squashfsPath(image, layer, owners), removeTree, tar, write);
  };
  await pMap(image.layers, squash, { concurrency: LAYERS_AT_ONCE });
}

/** Returns a directory in `dir` for each of these layers, to be stacked by an overlay. */
export function unpackLayers(
  image: Image,
  layers: readonly Layer[],
  dir: string,
  unpacker: Unpacker,
  signal?: AbortSignal,
): Promise<string[]> {
  const unpack = (layer: Layer): Promise<string> => {
    const index = image.layers.indexOf(layer);
    const path = join(dir, `${layer.chain}.${layer.hasOwners ? unpacker.mapName : "root"}`);
    return extract(image, [index, index + 1], path, unpacker, signal);
  };
  return pMap(layers, unpack, { concurrency: LAYERS_AT_ONCE });
}

/** Makes the directory `path`, which needs no overlay. */
export function unpackImage(image: Image, path: string, unpacker: Unpacker, signal?: AbortSignal): Promise<string> {
  return extract(image, [0, image.layers.length], path, unpacker, signal);
}
