import type { LocalRuntimeOptions } from "@podferry/backend-local/runtime";
import { launcherBesideRunner } from "../launcher-file.ts";
import type { LaunchOptions } from "../protocol/job-directory.ts";

export function runtimeOptionsOf(
  launch: LaunchOptions,
  places: Pick<LocalRuntimeOptions, "stateDir" | "sandboxDir">,
): LocalRuntimeOptions {
  const { launcher, trusted, hostDirectories, subordinateIds } = launch;
  return {
    ...{ launcher, trusted, hostDirectories, subordinateIds, stateDir: places.stateDir, sandboxDir: places.sandboxDir },
    launcherFile: launcherBesideRunner,
    inJob: true,
    gpus: true,
    apptainer: { command: launch.apptainerPath, options: launch.apptainerOptions },
  };
}
