import { execFile } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import type { InstanceSpec, SandboxSpec } from "@podferry/core";
import {
  IMAGE_HOLDER,
  IMAGE_SUFFIX,
  type Image,
  type PathImage,
  readImage,
  readPathImage,
  sha256,
} from "@podferry/images";
import { removeTree } from "@podferry/system/files";
import { singleflight } from "@podferry/system/singleflight";
import type { ImageSource } from "../options.ts";
import { findSquashfsTools } from "./squashfs-tools.ts";

export type ContainerImage = Image | PathImage;

export async function imageOf(
  source: ImageSource,
  { image, sandbox }: { readonly image: InstanceSpec["image"]; readonly sandbox: SandboxSpec },
): Promise<ContainerImage> {
  const holder = join(sandbox.dir, IMAGE_HOLDER);
  writeFileSync(holder, "");
  const path = await source.locate(image, holder);
  return path.endsWith(IMAGE_SUFFIX) && !image.name.startsWith("/") ? readImage(path) : readPathImage(path);
}

/** A name for what is unpacked from the image. */
export function keyOf(image: ContainerImage): string {
  const identity = "layers" in image ? (image.layers.at(-1)?.chain ?? "") : image.path;
  return sha256(identity).slice(0, 32);
}

const unpacking = new Map<string, Promise<void>>();

/** Makes the directory `path`. */
export async function unpackSif(image: PathImage, path: string, apptainer: string | undefined): Promise<string> {
  const [unsquashfs] = findSquashfsTools(["unsquashfs"], apptainer);
  if (!unsquashfs)
    throw new Error(
      `${image.path} cannot be opened here: install squashfuse with access to /dev/fuse, or squashfs-tools`,
    );
  await singleflight(unpacking, path, async () => {
    if (existsSync(path)) return;
    const draft = `${path}.new`;
    await removeTree(draft);
    const args = ["-no-xattrs", "-no-progress", "-offset", String(squashfsOffsetOf(image)), "-dest", draft, image.path];
    // With 2 it has left out only what an ordinary user cannot make, such as devices.
    await promisify(execFile)(unsquashfs, args).catch((error) => error.code === 2 || Promise.reject(error));
    await rename(draft, path);
  });
  return path;
}

export function squashfsOffsetOf({ path, squashfsOffset }: PathImage): number {
  if (squashfsOffset !== undefined) return squashfsOffset;
  throw new Error(`${path} is encrypted, or its root is no squashfs; set backend.launcher to apptainer`);
}
