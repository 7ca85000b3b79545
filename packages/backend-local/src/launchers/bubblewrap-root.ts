import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Mount } from "@podferry/core";
import { isWithin } from "@podferry/core/resolve";
import { gpuDevices } from "../gpus/driver.ts";
import { isRoot } from "../user.ts";
import { FIRST_PASSED_FD } from "./launcher.ts";

const DEVICES = ["null", "zero", "full", "random", "urandom", "tty"];
const DESCRIPTORS = { fd: "", stdin: "/0", stdout: "/1", stderr: "/2" };

function passDevice(name: string): string[] {
  return existsSync(`/dev/${name}`) ? ["--dev-bind", `/dev/${name}`, `/dev/${name}`] : [];
}

/** For an ordinary user `--dev` nests a second user namespace, which shuts exec out. */
export function deviceOptions({ trusted, gpus }: { readonly trusted: boolean; readonly gpus: boolean }): string[] {
  const extra = gpus ? gpuDevices().map((path) => basename(path)) : [];
  if (isRoot()) return ["--dev", "/dev", ...extra.flatMap(passDevice)];
  return [
    ...["--tmpfs", "/dev"],
    // The host's terminals include those of other pods.
    ...[...DEVICES, ...extra, ...(trusted ? ["pts"] : [])].flatMap(passDevice),
    ...Object.entries(DESCRIPTORS).flatMap(([name, fd]) => ["--symlink", `/proc/self/fd${fd}`, `/dev/${name}`]),
  ];
}

/** Left to bubblewrap, they would be closed to other users. */
function makeParents(path: string): string[] {
  const parent = dirname(path);
  return parent === "/" ? [] : [...makeParents(parent), "--dir", parent];
}

/** A read-only mount stays writable until the mount points inside it have been made. */
export function mountOptions(mounts: readonly Mount[], cwd: string): string[] {
  const holdsAnother = ({ target }: Mount): boolean =>
    mounts.some((other) => other.target !== target && isWithin(target, other.target));
  const sealedLater = mounts.filter((mount) => mount.readOnly && holdsAnother(mount));
  let passed = FIRST_PASSED_FD;
  return [
    ...mounts.flatMap((mount) => {
      const option = mount.readOnly && !sealedLater.includes(mount) ? "--ro-bind" : "--bind";
      const source = mount.pin ? [`${option}-fd`, String(passed++)] : [option, mount.source];
      return [...makeParents(mount.target), ...source, mount.target];
    }),
    ...sealedLater.flatMap(({ target }) => ["--remount-ro", target]),
    ...(cwd === "/" ? [] : [...makeParents(cwd), "--dir", cwd]),
  ];
}
