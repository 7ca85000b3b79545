import { accessSync, constants, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Image, squashLayers, type Unpacker } from "@podferry/images";
import { findTool } from "../processes/find-command.ts";

export function findApptainer(command = "apptainer"): string | undefined {
  return findTool(command) ?? (command === "apptainer" ? findTool("singularity") : undefined);
}

/** Apptainer and SingularityCE bring their own copies, often newer than the system's, so those come first. */
export function findSquashfsTools(names: readonly string[], apptainer: string | undefined): string[] {
  const program = findApptainer(apptainer);
  const bin = program && dirname(realpathSync(program));
  const dirs = bin ? ["../libexec/apptainer/bin", "../libexec/singularity/bin", "."].map((dir) => join(bin, dir)) : [];
  const candidates = names.flatMap((name) => [...dirs.map((dir) => join(dir, name)), name, `/usr/sbin/${name}`]);
  return [...new Set(candidates.flatMap((candidate) => findTool(candidate) ?? []))];
}

export function findSquashfuse(apptainer: string | undefined): string[] {
  return findSquashfsTools(["squashfuse_ll", "squashfuse"], apptainer);
}

export function canOpenFuse(): boolean {
  try {
    accessSync("/dev/fuse", constants.R_OK | constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Where no `mksquashfs` can do it, the image is still whole: each node then unpacks it. */
export async function squashIfPossible(
  image: Image,
  owners: Unpacker["owners"],
  apptainer: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  for (const mksquashfs of findSquashfsTools(["mksquashfs"], apptainer)) {
    try {
      return await squashLayers(image, mksquashfs, owners, signal);
    } catch {
      signal.throwIfAborted();
    }
  }
}
