import type { PodEvent } from "@podferry/core";
import { admit } from "@podferry/core/admission";
import { unsupportedField } from "@podferry/core/lifecycle";
import { runnerCapabilities } from "../capabilities.ts";
import type { DesiredState } from "../protocol/job-directory.ts";

/** Leaves out the events that podferry gave itself, when it admitted the pod and pulled its images. */
export function eventFilter({ input, launch, settings }: DesiredState): (event: PodEvent) => boolean {
  const { warnings } = admit(input.pod, runnerCapabilities(launch), settings);
  const told = new Set(warnings.map((finding) => unsupportedField(finding).message));
  return ({ reason, message }) => reason !== "Pulling" && reason !== "Pulled" && !told.has(message);
}
