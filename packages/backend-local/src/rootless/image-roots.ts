import { chmodSync, existsSync, mkdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type Image, type Layer, type PathImage, squashfsPath, unpackImage, unpackLayers } from "@podferry/images";
import { bind, type Step } from "@podferry/launcher";
import { singleflight } from "@podferry/system/singleflight";
import { type ContainerImage, keyOf, squashfsOffsetOf, unpackSif } from "../images/container-image.ts";
import { makeWritable } from "../images/directory-image.ts";
import { canOpenFuse, squashIfPossible } from "../images/squashfs-tools.ts";
import type { LocalRuntimeOptions } from "../options.ts";
import { isLocalDisk } from "../processes/mount-table.ts";
import type { FileOwner } from "./file-owner.ts";
import { type EnterNamespaces, enterNew, FuseMounts } from "./fuse-mounts.ts";
import type { Namespaces } from "./namespaces.ts";
import { mountOverlay } from "./root-steps.ts";

interface ImageRoot {
  readonly enter: EnterNamespaces;
  /** Taken in the work directory. */
  readonly mountImage: readonly Step[];
}

/** The directories to stack, lowest first, and how to see them. */
type Lowers = readonly [readonly string[], EnterNamespaces];

/** Turns an image into a writable root, in the quickest way that this machine allows. */
export class ImageRoots {
  readonly #fuse: FuseMounts;
  readonly #enterNew: EnterNamespaces;
  readonly #unpacking = new Map<string, Promise<void>>();

  constructor(
    private readonly namespaces: Namespaces,
    private readonly owner: FileOwner,
    private readonly options: LocalRuntimeOptions,
  ) {
    this.#fuse = new FuseMounts(namespaces, options);
    this.#enterNew = enterNew(options);
  }

  /** Part of a pull. A local disk keeps the layers unpacked, and a shared file system as one file each. */
  async prepare(image: Image, signal: AbortSignal): Promise<void> {
    if (!this.namespaces.canOverlay) return;
    if (this.#keepsUnpacked(image)) await unpackLayers(image, image.layers, image.dir, this.owner, signal);
    else if (canOpenFuse()) await squashIfPossible(image, this.owner.owners, this.options.apptainer?.command, signal);
  }

  /** `roots` is the pod's directory, and `work` a new one in it. `writable` names directories that must be. */
  async open(image: ContainerImage, roots: string, work: string, writable: readonly string[]): Promise<ImageRoot> {
    await this.owner.remove(work);
    mkdirSync(work);
    if (!this.namespaces.canOverlay || !isLocalDisk(roots)) {
      await this.#copy(image, join(work, "root"));
      return { enter: this.#enterNew, mountImage: [bind("", "root")] };
    }
    for (const name of ["upper", "work", "root"]) mkdirSync(join(work, name));
    chmodSync(join(work, "upper"), 0o755);
    const [lowers, enter] = "layers" in image ? await this.#layersOf(image, roots) : await this.#lowerOf(image, roots);
    // Short names, because an overlay's options must fit in a page and cannot hold a comma.
    for (const [index, lower] of lowers.entries()) symlinkSync(lower, join(work, String(index)));
    if ("isDirectory" in image && image.isDirectory) makeWritable(image.path, join(work, "upper"), writable);
    // An image with no layers has the empty mount point beneath it.
    return { enter, mountImage: mountOverlay(lowers.length > 0 ? Object.keys(lowers) : ["root"]) };
  }

  /** For an image volume: a copy in the pod's directory `roots`, which its containers share. */
  async unpack(image: ContainerImage, roots: string): Promise<string> {
    if ("isDirectory" in image && image.isDirectory) return image.path;
    const dir = join(roots, `volume-${keyOf(image)}`);
    await singleflight(this.#unpacking, dir, async () => {
      if (existsSync(dir)) return;
      await this.owner.remove(`${dir}.new`);
      await this.#copy(image, `${dir}.new`);
      renameSync(`${dir}.new`, dir);
    });
    return dir;
  }

  #keepsUnpacked({ dir }: Image): boolean {
    return !this.options.images && isLocalDisk(dir);
  }

  /** A layer that has no squashfs file, or cannot be mounted here, is unpacked for the pod. */
  async #layersOf(image: Image, roots: string): Promise<Lowers> {
    if (this.#keepsUnpacked(image))
      return [await unpackLayers(image, image.layers, image.dir, this.owner), this.#enterNew];
    const pointOf = ({ chain }: Layer): string => join(roots, chain);
    const fileOf = (layer: Layer): string => squashfsPath(image, layer, this.owner.owners);
    const squashed = image.layers.filter((layer) => existsSync(fileOf(layer)));
    const files = squashed.map((layer) => ({ file: fileOf(layer), offset: 0, point: pointOf(layer) }));
    const enter = files.length > 0 ? await this.#fuse.mount(files, roots) : undefined;
    const rest = image.layers.filter((layer) => !enter || !squashed.includes(layer));
    const unpacked = await unpackLayers(image, rest, roots, this.owner);
    return [image.layers.map((layer) => unpacked[rest.indexOf(layer)] ?? pointOf(layer)), enter ?? this.#enterNew];
  }

  async #lowerOf(image: PathImage, roots: string): Promise<Lowers> {
    if (image.isDirectory) return [[image.path], this.#enterNew];
    const point = join(roots, keyOf(image));
    const enter = await this.#fuse.mount([{ file: image.path, offset: squashfsOffsetOf(image), point }], roots);
    if (enter) return [[point], enter];
    return [[await unpackSif(image, `${point}.unpacked`, this.options.apptainer?.command)], this.#enterNew];
  }

  #copy(image: ContainerImage, root: string): Promise<unknown> {
    if ("layers" in image) return unpackImage(image, root, this.owner);
    if (!image.isDirectory) return unpackSif(image, root, this.options.apptainer?.command);
    return this.owner.run(["cp", "-RP", "--preserve=mode,timestamps,links", "--", image.path, root]);
  }
}
