import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { findIdMap, squashIfPossible } from "@podferry/backend-local/runtime";
import { parseImageReference } from "@podferry/core/image-reference";
import { isWithin } from "@podferry/core/resolve";
import {
  type FoundImage,
  fileNamesOf,
  IMAGE_SUFFIX,
  ImageCache,
  inspectImagePath,
  readImage,
  sha256,
} from "@podferry/images";
import { removeTree } from "@podferry/system/files";
import { launcherBesideRunner } from "../launcher-file.ts";
import type { HoldRequest, InspectRequest, PullRequest, SiteImage, SiteImageSettings } from "../protocol/images.ts";

function cacheOf({ cache, squashes, subordinateIds }: SiteImageSettings): ImageCache {
  return new ImageCache(cache, {
    remove: removeTree,
    launcherFile: () => launcherBesideRunner(cache.architecture === "arm64" ? "aarch64" : "x86_64"),
    async prepare(image, signal) {
      if (!squashes) return;
      // Both, since the compute nodes need not grant the ids that this host does.
      await squashIfPossible(image, "root", cache.apptainer, signal);
      if (subordinateIds && findIdMap()) await squashIfPossible(image, "real", cache.apptainer, signal);
    },
  });
}

async function withFiles(found: FoundImage): Promise<SiteImage> {
  return found.path.endsWith(IMAGE_SUFFIX) ? { ...found, files: fileNamesOf(await readImage(found.path)) } : found;
}

/** A directory becomes the container's root, so one that holds the account's files would expose them all. */
function objectionTo(path: string, { cache, formatOneDir, workDir, trusted }: SiteImageSettings): string | undefined {
  const real = (dirs: readonly string[]): string[] => dirs.filter(existsSync).map((dir) => realpathSync(dir));
  if (!trusted && real([cache.dir, formatOneDir]).some((dir) => isWithin(dir, path)))
    return "it is in the cache, which holds others' private images";
  if (!statSync(path).isDirectory()) return undefined;
  if (real([homedir(), workDir, cache.dir]).some((dir) => isWithin(path, dir)))
    return "it holds the account's own files";
  const isImage = ["bin", "usr", ".singularity.d"].some((name) => existsSync(join(path, name)));
  return isImage ? undefined : "it is not an unpacked image, having no bin, usr or .singularity.d";
}

async function inspectPath(name: string, settings: SiteImageSettings): Promise<SiteImage | undefined> {
  if (!existsSync(name)) return undefined;
  const objection = objectionTo(realpathSync(name), settings);
  if (objection) throw new Error(`cannot use ${name} as an image: ${objection}`);
  return { path: name, info: { ...(await inspectImagePath(name)), id: name } };
}

/** Format 1 did not record who may use a SIF, so only the caller's own pods still get those. */
async function inspectFormatOne(
  name: string,
  { formatOneDir, trusted }: SiteImageSettings,
): Promise<SiteImage | undefined> {
  const record = join(formatOneDir, "names", sha256(name));
  const digest = trusted && existsSync(record) && /^1 ([0-9a-f]{64})\n/.exec(readFileSync(record, "utf8"))?.[1];
  const path = join(formatOneDir, `${digest}.sif`);
  const info = digest ? await inspectImagePath(path) : undefined;
  const reference = parseImageReference(name);
  const repository = reference ? `${reference.registry}/${reference.repository}` : name;
  return info && { path, info: { ...info, id: `${repository}@sha256:${digest}` } };
}

export async function inspectImage({ settings, name, credentials }: InspectRequest): Promise<SiteImage | undefined> {
  if (isAbsolute(name)) return inspectPath(name, settings);
  const found = await cacheOf(settings).inspect(name, credentials);
  return found ? withFiles(found) : inspectFormatOne(name, settings);
}

export async function pullImage({ settings, name, credential }: PullRequest, signal: AbortSignal): Promise<SiteImage> {
  return withFiles(await cacheOf(settings).pull(name, credential, signal));
}

/** False if one has been pruned since it was found. */
export async function holdImages({ settings, paths }: HoldRequest, holder: string): Promise<boolean> {
  const cached = paths.filter((path) => isWithin(settings.cache.dir, path));
  return (await Promise.all(cached.map((path) => cacheOf(settings).hold(path, holder)))).every(Boolean);
}
