import { type Pod, SetupError } from "@podferry/core";
import { findApptainer } from "../images/squashfs-tools.ts";
import type { LauncherName, LocalRuntimeOptions } from "../options.ts";
import { apptainerLauncher } from "./apptainer.ts";
import { bubblewrapLauncher } from "./bubblewrap.ts";
import type { Launcher } from "./launcher.ts";
import { nativeLauncher } from "./native.ts";
import { plainLauncher } from "./plain.ts";

const HOST_PROGRAMS_ANNOTATION = "podferry.io/host-programs";

/** Counts only under `launcher: auto`, and only for a trusted pod: it would show any other the host's files. */
export function asksForHostPrograms({ metadata }: Pod): boolean {
  return metadata.annotations?.[HOST_PROGRAMS_ANNOTATION] === "true";
}

export const LAUNCHER_FACTORIES: Readonly<
  Record<LauncherName, (options: LocalRuntimeOptions) => Launcher | Promise<Launcher>>
> = {
  native: nativeLauncher,
  apptainer: apptainerLauncher,
  bubblewrap: bubblewrapLauncher,
  plain: plainLauncher,
};

export function hostLauncher(options: LocalRuntimeOptions, hasNamespaces = false): Launcher {
  try {
    return bubblewrapLauncher(options, hasNamespaces);
  } catch (error) {
    if (!(error instanceof SetupError) || !options.trusted) throw error;
    return plainLauncher(options);
  }
}

/** `auto` runs the image or fails: the host's programs in its place would be a wrong result. */
export async function chooseLauncher(options: LocalRuntimeOptions): Promise<Launcher> {
  const { launcher, apptainer } = options;
  if (launcher === "host") return hostLauncher(options);
  if (launcher !== "auto") return LAUNCHER_FACTORIES[launcher](options);
  // Only Apptainer can follow its own options.
  if (apptainer?.options?.length) return apptainerLauncher(options);
  try {
    return await nativeLauncher(options);
  } catch (error) {
    if (!(error instanceof SetupError) || !findApptainer(apptainer?.command)) throw error;
    return apptainerLauncher(options);
  }
}
