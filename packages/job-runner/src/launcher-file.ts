import { accessSync, chmodSync, constants, copyFileSync, existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { SetupError } from "@podferry/core";
import { NOT_BUILT_FIX } from "@podferry/launcher";
import { launcherPathOf } from "./protocol/job-directory.ts";

export function launcherBesideRunner(architecture: string): string {
  const path = launcherPathOf(process.argv[1] ?? "", architecture);
  if (!existsSync(path))
    throw new SetupError(`podferry's launcher has not been built for ${architecture}`, NOT_BUILT_FIX);
  // HTCondor does not always keep a file's mode.
  if ((statSync(path).mode & 0o100) === 0) chmodSync(path, 0o700);
  return path;
}

/** A purge of the work directory must not stop a running job. Where `dir` may hold no programs, the original serves. */
export function launcherCopiedTo(dir: string, architecture: string): string {
  const copy = join(dir, basename(launcherPathOf(process.argv[1] ?? "", architecture)));
  try {
    if (!existsSync(copy)) copyFileSync(launcherBesideRunner(architecture), copy);
    accessSync(copy, constants.X_OK);
    return copy;
  } catch {
    return launcherBesideRunner(architecture);
  }
}
