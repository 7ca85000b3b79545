/** The launcher's steps that make a container's files. They begin in its work directory, and end inside its root. */
import { statSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { Mount } from "@podferry/core";
import { isWithin } from "@podferry/core/resolve";
import { bind, MOUNT, mountNew, optional, type Step } from "@podferry/launcher";
import { mountTable } from "../processes/mount-table.ts";

const NO_PROGRAMS = MOUNT.noSuid | MOUNT.noDev | MOUNT.noExec;
const DEVICES = ["null", "zero", "full", "random", "urandom", "tty"].map((name) => `/dev/${name}`);
const DEVICE_LINKS = {
  ptmx: "pts/ptmx",
  fd: "/proc/self/fd",
  stdin: "/proc/self/fd/0",
  stdout: "/proc/self/fd/1",
  stderr: "/proc/self/fd/2",
};

/** containerd's lists. */
const MASKED_FILES = ["kcore", "keys", "latency_stats", "timer_list", "timer_stats", "sched_debug"].map(
  (name) => `/proc/${name}`,
);
const MASKED_DIRECTORIES = ["/proc/acpi", "/proc/asound", "/proc/scsi", "/sys/firmware"];
const READ_ONLY = ["bus", "fs", "irq", "sys", "sysrq-trigger"].map((name) => `/proc/${name}`);

/** `lowers` come lowest first. Without `volatile`, each container's end would sync the whole disk. */
export function mountOverlay(lowers: readonly string[]): Step[] {
  const options = `userxattr,volatile,lowerdir=${lowers.toReversed().join(":")},upperdir=upper,workdir=work`;
  // An overlay that could not make this directory, as on a full disk, is silently read-only.
  return [mountNew("overlay", "root", 0, options), ["directory", "work/work/incompat"]];
}

export function mountPoint(source: string, target: string): Step {
  return [statSync(source).isDirectory() ? "directory" : "file", target];
}

export function bindSource({ source, pin }: Mount, target: string): Step {
  return pin ? ["bind-checked", source, target, pin.identity] : bind(source, target);
}

function systemSteps(devices: readonly string[]): Step[] {
  const inSys = mountTable().flatMap(({ point }) => (point.startsWith("/sys/") ? [point] : []));
  return [
    ["directory", "/proc"],
    mountNew("proc", "/proc", NO_PROGRAMS),
    ["directory", "/sys"],
    bind("/sys", "/sys"),
    ["read-only", "/sys"],
    ...inSys.map((point) => optional(["read-only", point])),
    ...READ_ONLY.flatMap((path) => [optional(bind("", path)), optional(["read-only", path])]),
    ...MASKED_FILES.map((path) => optional(bind("/dev/null", path))),
    ...MASKED_DIRECTORIES.map((path) => optional(mountNew("tmpfs", path, MOUNT.readOnly))),
    ["directory", "/dev"],
    mountNew("tmpfs", "/dev", MOUNT.noSuid, "mode=755,size=65536k"),
    ...[...DEVICES, ...devices].flatMap((path) => [mountPoint(path, path), bind(path, path)]),
    ["directory", "/dev/pts"],
    mountNew("devpts", "/dev/pts", MOUNT.noSuid | MOUNT.noExec, "newinstance,ptmxmode=0666,mode=0620"),
    ["directory", "/dev/mqueue"],
    optional(mountNew("mqueue", "/dev/mqueue", NO_PROGRAMS)),
    ...Object.entries(DEVICE_LINKS).map(([name, content]): Step => ["symlink", content, "/dev", name]),
  ];
}

/**
 * A read-only mount is made so before it is put in place. Afterwards, another container could move it within a shared
 * volume, and leave it writable. Mount points inside it are made first.
 */
function stageReadOnly(work: string, mount: Mount, stage: string, later: readonly Mount[]): Step[] {
  const { source, target } = mount;
  const inner = later.filter((other) => other.target !== target && isWithin(target, other.target));
  const points = inner.map((other) => optional(mountPoint(other.source, relative(target, other.target))));
  return [
    mountPoint(source, stage),
    bindSource(mount, stage),
    ...(points.length > 0 ? [["chdir", stage] as const, ...points, ["chdir", work] as const] : []),
    ["read-only", stage],
    optional(["read-only-tree", stage]),
  ];
}

interface RootLayout {
  readonly work: string;
  /** Mounts the image on `root` in the work directory. */
  readonly mountImage: readonly Step[];
  /** Parents before children. */
  readonly mounts: readonly Mount[];
  readonly devices: readonly string[];
  /** The image's `VOLUME`s. */
  readonly volumes: readonly string[];
  readonly cwd: string;
  readonly isReadOnly: boolean;
}

export function rootSteps({ work, mountImage, mounts, devices, volumes, cwd, isReadOnly }: RootLayout): Step[] {
  const stageOf = (index: number): string => `mounts/${index}`;
  // A mount of the root's own directory keeps the image's files, and stays writable when the root does not.
  const ownVolumes = volumes
    .map((path) => resolve("/", path))
    .filter((path) => path !== "/" && !mounts.some(({ target }) => isWithin(target, path)))
    .sort();
  return [
    ...mounts.flatMap((mount, index) =>
      mount.readOnly ? stageReadOnly(work, mount, stageOf(index), mounts.slice(index + 1)) : [],
    ),
    ...mountImage,
    ["chdir", "root"],
    ...systemSteps(devices),
    ...ownVolumes.flatMap((path): Step[] => [["directory", path], bind("", path)]),
    ...mounts.flatMap((mount, index) => [
      mountPoint(mount.source, mount.target),
      mount.readOnly ? bind(`../${stageOf(index)}`, mount.target) : bindSource(mount, mount.target),
    ]),
    optional(["directory", cwd]),
    ...(isReadOnly ? [["read-only", "/"] as const] : []),
    ["pivot"],
  ];
}
