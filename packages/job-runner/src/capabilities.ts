import { localCapabilities } from "@podferry/backend-local/runtime";
import { type Capabilities, withEngineFeatures } from "@podferry/core";
import type { LaunchOptions } from "./protocol/job-directory.ts";

/** What a runner will honour, known before any job has run. The runner checks the pod again on its own machine. */
export function runnerCapabilities({ launcher, trusted }: Pick<LaunchOptions, "launcher" | "trusted">): Capabilities {
  return withEngineFeatures(localCapabilities(launcher === "host" ? "bubblewrap" : launcher, { trusted, gpus: true }));
}
