import { localCapabilities } from "@podferry/backend-local/runtime";
import type { Capabilities } from "@podferry/core";
import { withEngineFeatures } from "@podferry/core/admission";
import type { LaunchOptions } from "./protocol/job-directory.ts";

export { asksForHostPrograms } from "@podferry/backend-local/runtime";

export type Expectation = Pick<LaunchOptions, "launcher" | "trusted" | "expectsRealIds">;

/** What a runner will honour, known before any job has run. The runner checks the pod again on its own machine. */
export function runnerCapabilities({ launcher, trusted, expectsRealIds }: Expectation): Capabilities {
  const likeliest = launcher === "host" ? "bubblewrap" : launcher === "auto" ? "native" : launcher;
  return withEngineFeatures(
    localCapabilities(likeliest, { trusted, gpus: true, ids: expectsRealIds ? "real" : "emulated" }),
  );
}
