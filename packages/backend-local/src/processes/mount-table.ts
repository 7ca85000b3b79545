import { statfsSync } from "node:fs";
import { readTextIfPresent } from "@podferry/system/files";

export interface MountEntry {
  /** The directory of the file system that is mounted. */
  readonly root: string;
  readonly point: string;
  readonly type: string;
  readonly options: readonly string[];
}

/** The `statfs` types of ext4, XFS, Btrfs, F2FS, ZFS and tmpfs. */
const LOCAL_DISKS = [0xef53, 0x58465342, 0x9123683e, 0xf2f52010, 0x2fc12fc1, 0x01021994];

/** Anything else is shared, or cannot hold an overlay. */
export function isLocalDisk(dir: string): boolean {
  return LOCAL_DISKS.includes(statfsSync(dir).type);
}

export function parseMountInfo(text: string): MountEntry[] {
  const unescaped = (field: string): string =>
    field.replace(/\\([0-7]{3})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 8)));
  return text.split("\n").flatMap((line) => {
    const [before = "", after] = line.split(" - ");
    const [, , , root = "", point = ""] = before.split(" ");
    const [type = "", , options = ""] = after?.split(" ") ?? [];
    return after ? [{ root: unescaped(root), point: unescaped(point), type, options: options.split(",") }] : [];
  });
}

let table: readonly MountEntry[] | undefined;

/** As it was when first read. It is wanted for /sys, which does not change. */
export function mountTable(): readonly MountEntry[] {
  table ??= parseMountInfo(readTextIfPresent("/proc/self/mountinfo") ?? "");
  return table;
}
