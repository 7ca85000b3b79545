import { accessSync, constants, mkdirSync, statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import { isWithin, type Mount } from "@podferry/core";

/** The `statfs` types of ext4, XFS, Btrfs, F2FS, ZFS and tmpfs. A network file system cannot hold an overlay. */
const HOLDS_OVERLAY = [0xef53, 0x58465342, 0x9123683e, 0xf2f52010, 0x2fc12fc1, 0x01021994];

export function writableRootOptions(dir: string): string[] {
  if (!HOLDS_OVERLAY.includes(statfsSync(dir).type)) return ["--writable-tmpfs"];
  // The home directory is then ours, whoever owns the image's files.
  mkdirSync(join(dir, "overlay", "upper", "root"), { recursive: true });
  // Relative to the shim's directory, because Apptainer splits this path at commas and colons.
  return ["--overlay", "overlay"];
}

function canMountImages(): boolean {
  try {
    accessSync("/dev/fuse", constants.R_OK | constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

export function imageOptions(path: string): string[] {
  return statSync(path).isDirectory() || canMountImages() ? [path] : ["--unsquash", path];
}

interface Binds {
  readonly options: readonly string[];
  /** Pairs of a path and the link to make to it, once inside. */
  readonly links: readonly string[];
}

/** Apptainer makes no mount point in /dev, so such a mount goes elsewhere and gets a link. */
export function bindsOf(mounts: readonly Mount[]): Binds {
  const field = (text: string): string => `"${text.replaceAll('"', '""')}"`;
  const links: string[] = [];
  const options = mounts.flatMap(({ source, target, readOnly }) => {
    const moved = isWithin("/dev", target) && target !== "/dev/shm";
    const destination = moved ? `/.podferry${target}` : target;
    if (moved) links.push(destination, target);
    return ["--mount", `type=bind,${field(`src=${source}`)},${field(`dst=${destination}`)}${readOnly ? ",ro" : ""}`];
  });
  return { options, links };
}
