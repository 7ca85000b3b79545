import { tmpdir } from "node:os";
import { chooseLauncher, launcherChecks } from "@podferry/backend-local/runtime";
import { failedCheck } from "@podferry/provider-kit/checks";
import type { LaunchOptions } from "./protocol/job-directory.ts";
import { runtimeOptionsOf } from "./runner/runtime-options.ts";

/** For `doctor`: prints which launcher this compute node would use and what it lacks, as one line of checks. */
export async function survey(launch: LaunchOptions): Promise<void> {
  const options = runtimeOptionsOf(launch, { stateDir: tmpdir(), sandboxDir: tmpdir });
  const checks = await chooseLauncher(options).then(
    (launcher) => launcherChecks(launcher, options),
    (error) => [failedCheck("launcher", error)],
  );
  process.stdout.write(JSON.stringify(checks));
}
