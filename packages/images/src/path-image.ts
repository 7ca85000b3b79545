/** Images that are named by a path: a SIF, or a directory such as those under /cvmfs. */
import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { ImageInfo } from "@podferry/core";
import { parseJson } from "@podferry/system/json";
import { type ImageConfig, imageConfigOf } from "./config.ts";
import { readSif } from "./sif.ts";

const RUNSCRIPT = "/.singularity.d/runscript";

export interface PathImage {
  readonly path: string;
  readonly isDirectory: boolean;
  readonly squashfsOffset?: number;
  readonly config: ImageConfig;
  /** Whether it keeps the configuration of an OCI image that it was converted from. */
  readonly isConverted: boolean;
  /** Whether it is laid out as Apptainer does it, with scripts that set its variables. */
  readonly hasScripts: boolean;
}

/** An image that keeps no OCI configuration has its run script for an entrypoint. */
export async function readPathImage(path: string): Promise<PathImage> {
  const isDirectory = (await stat(path)).isDirectory();
  const sif = isDirectory ? undefined : await readSif(path);
  const hasScripts = !isDirectory || existsSync(join(path, RUNSCRIPT));
  const config = imageConfigOf(
    sif?.ociConfig ? parseJson(sif.ociConfig) : { Entrypoint: hasScripts ? [RUNSCRIPT] : [] },
  );
  return {
    path,
    isDirectory,
    squashfsOffset: sif?.squashfsOffset,
    config,
    isConverted: Boolean(sif?.ociConfig),
    hasScripts,
  };
}

export async function inspectImagePath(path: string): Promise<ImageInfo | undefined> {
  if (!existsSync(path)) return undefined;
  const stats = await stat(path);
  if (stats.isDirectory()) return { id: `file://${path}` };
  if (!stats.isFile()) throw new Error(`${path} is neither a SIF image nor a directory`);
  const { id, ociConfig = "" } = await readSif(path);
  return { id: `sif:${id}`, sizeBytes: stats.size, user: imageConfigOf(parseJson(ociConfig)).user || undefined };
}
