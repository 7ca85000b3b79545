import { SetupError } from "@podferry/core";
import type { LauncherName, LocalRuntimeOptions } from "../options.ts";
import { apptainerLauncher } from "./apptainer.ts";
import { bubblewrapLauncher } from "./bubblewrap.ts";
import type { Launcher } from "./launcher.ts";
import { plainLauncher } from "./plain.ts";

const FACTORIES: Readonly<Record<LauncherName, (options: LocalRuntimeOptions) => Launcher>> = {
  plain: plainLauncher,
  bubblewrap: bubblewrapLauncher,
  apptainer: apptainerLauncher,
};

/** `auto` takes the one nearest to a kubelet that this machine has. */
export function chooseLauncher(
  options: LocalRuntimeOptions,
  passOver?: (name: LauncherName, why: SetupError) => void,
): Launcher {
  if (options.launcher !== "auto") return FACTORIES[options.launcher](options);
  for (const name of ["apptainer", "bubblewrap"] as const) {
    try {
      return FACTORIES[name](options);
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      passOver?.(name, error);
    }
  }
  return plainLauncher(options);
}
