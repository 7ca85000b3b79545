import { existsSync } from "node:fs";
import { machine } from "node:os";
import { fileURLToPath } from "node:url";

/** As `uname -m` names them. */
export const ARCHITECTURES: readonly string[] = ["x86_64", "aarch64"];

export const NOT_BUILT_FIX =
  "install gcc with a static C library (for another architecture, its cross compiler) and run tooling/bootstrap.sh, or install a packed release";

export const ownArchitecture = (): string => machine();

export function launcherName(architecture: string): string {
  return `podferry-launcher-${architecture}`;
}

/** Beside this code in the bundled command, and in its own package when run from source. */
export function findLauncher(architecture: string = ownArchitecture()): string | undefined {
  return ["./", "../dist/"]
    .map((dir) => fileURLToPath(new URL(dir + launcherName(architecture), import.meta.url)))
    .find(existsSync);
}
