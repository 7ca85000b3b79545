import { chmodSync, cpSync, existsSync, mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Mount } from "@podferry/core";
import { isWithin } from "@podferry/core/resolve";
import { NEW_MOUNT_NAMESPACE, optional, type Step } from "@podferry/launcher";
import { resolveUnder } from "../processes/find-command.ts";
import { bindSource, mountPoint } from "../rootless/root-steps.ts";
import { keepOwnIds } from "../user.ts";

export const INSIDE = "/.podferry";

/** A directory on disk for each of these paths, which begins with what the image has there. */
export function scratchMounts(
  root: string | undefined,
  work: string,
  paths: readonly string[],
  others: readonly Mount[],
): Mount[] {
  const uncovered = [...new Set(paths)].filter((path) => !others.some(({ target }) => isWithin(target, path)));
  return uncovered.sort().map((target, index) => {
    const source = join(work, `scratch-${index}`);
    const original = root === undefined ? undefined : root + resolveUnder(root, target);
    if (original && existsSync(original))
      cpSync(original, source, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    mkdirSync(source, { recursive: true });
    chmodSync(source, 0o1777);
    return { source, target, readOnly: false };
  });
}

/** Apptainer makes no mount point in /dev, so such a mount goes elsewhere, and gets a link once inside. */
export function bindsOf(mounts: readonly Mount[]): { options: string[]; links: Step[] } {
  const field = (text: string): string => `"${text.replaceAll('"', '""')}"`;
  const links: Step[] = [];
  const options = mounts.flatMap(({ source, target, readOnly }) => {
    const moved = isWithin("/dev", target) && target !== "/dev/shm";
    const destination = moved ? INSIDE + target : target;
    if (moved) links.push(optional(["symlink", destination, dirname(target), basename(target)]));
    return ["--mount", `type=bind,${field(`src=${source}`)},${field(`dst=${destination}`)}${readOnly ? ",ro" : ""}`];
  });
  return { options, links };
}

/** Apptainer mounts by path. So it starts in a namespace where each pinned source is bound at a path that no pod can change. */
export function stagePins(mounts: readonly Mount[], work: string): { mounts: Mount[]; steps: Step[] } {
  const stageOf = (index: number): string => `pinned-${index}`;
  const binds = mounts.flatMap((mount, index) =>
    mount.pin ? [mountPoint(mount.source, stageOf(index)), bindSource(mount, stageOf(index))] : [],
  );
  return {
    mounts: mounts.map((mount, index) => (mount.pin ? { ...mount, source: join(work, stageOf(index)) } : mount)),
    steps: binds.length > 0 ? [...keepOwnIds(), ...NEW_MOUNT_NAMESPACE, ["chdir", work], ...binds] : [],
  };
}
