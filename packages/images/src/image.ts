import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import type { ImageConfig } from "./config.ts";
import type { Entry } from "./layers/entry.ts";

/** Of every file in an image cache. */
export const CACHE_VERSION = 1;
export const IMAGE_SUFFIX = ".image";

export interface Layer {
  /** The SHA-256 of the layer as the registry has it. */
  readonly blob: string;
  /** Stands for this layer on top of those below it, on which its files depend. */
  readonly chain: string;
  readonly sizeBytes: number;
  readonly unpackedBytes: number;
  /** Whether any file belongs to another user or group than root. */
  readonly hasOwners: boolean;
}

/** The image's own /etc/passwd and /etc/group. */
export interface Accounts {
  readonly passwd: string;
  readonly group: string;
}

/** A pulled image. Its files lie side by side, each named by a hash, so they can travel with a job. */
export interface Image {
  readonly dir: string;
  readonly config: ImageConfig;
  readonly accounts: Accounts;
  /** The lowest first. */
  readonly layers: readonly Layer[];
}

export const layerName = (blob: string): string => `${blob}.layer`;
export const entriesName = (blob: string): string => `${blob}.entries`;

/** All that it takes to unpack the image, besides its own record. */
export function fileNamesOf({ layers }: Image): string[] {
  return [...new Set(layers.flatMap(({ blob }) => [layerName(blob), entriesName(blob)]))];
}

function parseVersioned<Value>(text: string, path: string): Value {
  const value = JSON.parse(text);
  if (value.version > CACHE_VERSION)
    throw new NewerCacheError(`${path} was written by a newer podferry; upgrade, or use another image directory`);
  return value;
}

class NewerCacheError extends Error {}

/** Nothing for a record that is missing or torn. One of a newer release is still an error. */
export function readRecord<Value>(path: string): Value | undefined {
  try {
    return parseVersioned(readFileSync(path, "utf8"), path);
  } catch (error) {
    if (error instanceof NewerCacheError) throw error;
    return undefined;
  }
}

/** Each container start reads a few small records, for which the thread pool would cost more than the reading. */
export async function readImage(path: string): Promise<Image> {
  return { ...parseVersioned<Image>(readFileSync(path, "utf8"), path), dir: dirname(path) };
}

export async function readEntries(dir: string, blob: string): Promise<Entry[]> {
  return JSON.parse(String(await promisify(gunzip)(await readFile(join(dir, entriesName(blob))))));
}
