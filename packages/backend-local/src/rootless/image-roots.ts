import { chmodSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type Image, type PathImage, squashfsPath, unpackImage, unpackLayers } from "@podferry/images";
import { bind, NEW_MOUNT_NAMESPACE, newUserNamespace, runPlan, type Step } from "@podferry/launcher";
import { type ContainerImage, keyOf, squashfsOffsetOf, unpackSif } from "../images/container-image.ts";
import { makeWritable } from "../images/directory-image.ts";
import { canOpenFuse, findSquashfsTools, squashIfPossible } from "../images/squashfs-tools.ts";
import type { LocalRuntimeOptions } from "../options.ts";
import { isLocalDisk } from "../processes/mount-table.ts";
import type { FileOwner } from "./file-owner.ts";
import type { Namespaces } from "./namespaces.ts";
import { mountOverlay } from "./root-steps.ts";

interface Squashfs {
  readonly file: string;
  readonly offset: number;
}

/** A directory, or a file to mount. */
type Lower = string | Squashfs;

export interface ImageRoot {
  /** Taken in the work directory by the launcher itself, so that the FUSE servers stay outside the container. */
  readonly serve: readonly Step[];
  readonly mountImage: Step;
}

function fuseStep(program: string, mounts: readonly (readonly [point: string, Squashfs])[]): Step {
  const commands = mounts.flatMap(([point, { file, offset }]) => {
    const argv = [program, "-f", "-o", `ro,allow_other,offset=${offset}`, file, point];
    return [point, argv.length, ...argv];
  });
  return ["fuse", ...commands];
}

/** Turns an image into a writable root, in the quickest way that this machine allows. */
export class ImageRoots {
  readonly #fusePrograms = new Map<string, Promise<string | undefined>>();

  constructor(
    private readonly namespaces: Namespaces,
    private readonly owner: FileOwner,
    private readonly options: LocalRuntimeOptions,
  ) {}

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
      return { serve: [], mountImage: bind("", "root") };
    }
    for (const name of ["upper", "work", "root", "empty"]) mkdirSync(join(work, name));
    chmodSync(join(work, "upper"), 0o755);
    const [lowers, program] =
      "layers" in image ? await this.#layersOf(image, roots) : await this.#lowerOf(image, roots);
    // Short names, because an overlay's options must fit in a page and cannot hold a comma.
    const names = lowers.map((_, index) => String(index));
    const mounts = lowers.flatMap((lower, index) => {
      if (typeof lower === "string") symlinkSync(lower, join(work, String(index)));
      else mkdirSync(join(work, String(index)));
      return typeof lower === "string" ? [] : [[String(index), lower] as const];
    });
    if ("isDirectory" in image && image.isDirectory) makeWritable(image.path, join(work, "upper"), writable);
    return {
      serve: program && mounts.length > 0 ? [fuseStep(program, mounts)] : [],
      mountImage: mountOverlay(names.length > 0 ? names : ["empty"]),
    };
  }

  #keepsUnpacked({ dir }: Image): boolean {
    return !this.options.images && isLocalDisk(dir);
  }

  async #layersOf(image: Image, roots: string): Promise<[Lower[], string | undefined]> {
    if (this.#keepsUnpacked(image)) return [await unpackLayers(image, image.layers, image.dir, this.owner), undefined];
    const files = image.layers.map((layer) => squashfsPath(image, layer, this.owner.owners));
    const sample = files.find(existsSync);
    const program = sample && (await this.#fuseFor("layers", { file: sample, offset: 0 }, roots));
    const rest = image.layers.filter((_, index) => !program || !existsSync(files[index] ?? ""));
    const unpacked = await unpackLayers(image, rest, roots, this.owner);
    return [
      image.layers.map((layer, index) => unpacked[rest.indexOf(layer)] ?? { file: files[index] ?? "", offset: 0 }),
      program,
    ];
  }

  async #lowerOf(image: PathImage, roots: string): Promise<[Lower[], string | undefined]> {
    if (image.isDirectory) return [[image.path], undefined];
    const squashfs = { file: image.path, offset: squashfsOffsetOf(image) };
    const program = await this.#fuseFor(image.path, squashfs, roots);
    if (program) return [[squashfs], program];
    return [[await unpackSif(image, join(roots, keyOf(image)), this.options.apptainer?.command)], undefined];
  }

  /** Only a mount shows that FUSE is allowed here, and that a program knows the file's compression. */
  #fuseFor(kind: string, sample: Squashfs, point: string): Promise<string | undefined> {
    const search = async (): Promise<string | undefined> => {
      for (const program of canOpenFuse()
        ? findSquashfsTools(["squashfuse_ll", "squashfuse"], this.options.apptainer?.command)
        : []) {
        const trial: Step[] = [
          ...newUserNamespace(undefined),
          ...NEW_MOUNT_NAMESPACE,
          ["chdir", join(point, "..")],
          fuseStep(program, [[point, sample]]),
        ];
        if (await runPlan(this.namespaces.launcher, trial).then(Boolean, () => false)) return program;
      }
      return undefined;
    };
    const known = this.#fusePrograms.get(kind) ?? search();
    this.#fusePrograms.set(kind, known);
    return known;
  }

  #copy(image: ContainerImage, root: string): Promise<unknown> {
    if ("layers" in image) return unpackImage(image, root, this.owner);
    if (!image.isDirectory) return unpackSif(image, root, this.options.apptainer?.command);
    return this.owner.run(["cp", "-RP", "--preserve=mode,timestamps,links", "--", image.path, root]);
  }
}
