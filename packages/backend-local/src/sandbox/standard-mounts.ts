import { chmodSync, existsSync, mkdirSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { InstanceSpec, Mount } from "@podferry/core";
import { isWithin } from "@podferry/core/resolve";
import type { LocalRuntimeOptions } from "../options.ts";

export const SHARED_MEMORY = "shm";

export function openToAll(source: string, target: string): Mount {
  mkdirSync(source, { recursive: true });
  chmodSync(source, 0o1777);
  return { source, target, readOnly: false };
}

/** Where one of them holds podferry's state or its images, an empty directory covers that. */
export function hostMounts(
  { sandbox }: InstanceSpec,
  { hostDirectories = [], stateDir, cache }: LocalRuntimeOptions,
): Mount[] {
  const hidden = [stateDir, cache?.dir ?? []]
    .flat()
    .filter(existsSync)
    .map((dir) => realpathSync(dir));
  return hostDirectories.flatMap((dir) => {
    const real = realpathSync(dir);
    const covers = hidden.filter(
      (path) =>
        isWithin(real, path) &&
        !hidden.some((other) => other !== path && isWithin(real, other) && isWithin(other, path)),
    );
    const source = join(sandbox.dir, "empty");
    if (covers.length > 0) mkdirSync(source, { recursive: true });
    const masks = covers.map((path) => ({ source, target: join(dir, relative(real, path)), readOnly: true }));
    return [{ source: dir, target: dir, readOnly: true }, ...masks];
  });
}

/** The pod's mounts, after what every container gets and `more`, unless one of the pod's covers it. */
export function standardMounts({ sandbox, security, mounts }: InstanceSpec, more: readonly Mount[] = []): Mount[] {
  const own = mounts.map((mount) => ({ ...mount, target: resolve("/", mount.target) }));
  const names = ["hosts", "resolv.conf", "hostname"].map((name) => ({
    source: join(sandbox.dir, name),
    target: `/etc/${name}`,
    readOnly: security.readOnlyRootFilesystem === true,
  }));
  const standard = [...names, ...more, openToAll(join(sandbox.dir, SHARED_MEMORY), "/dev/shm")];
  return [...standard.filter(({ target }) => !own.some((mount) => isWithin(mount.target, target))), ...own];
}
