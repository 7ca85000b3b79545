import type { ConformanceOptions } from "@podferry/conformance";
import { CHECKS, type Check, describeChecks } from "@podferry/conformance/internal";
import type { Backend } from "@podferry/core";
import { IS_FULL_MATRIX } from "./matrix.ts";

/** The reason for skipping each scenario in which Docker itself does otherwise than a kubelet on containerd. */
export const DOCKER_DIFFERS: Readonly<Record<string, string>> = {
  "image-user-group": "Docker honours the group in USER",
  "image-run-as-group": "Docker drops the user's other groups",
  "image-omitted-parents": "Docker resets the mode of an omitted parent",
};

/** The checks with these names, or in the full matrix all of them. */
export function sampleOf(names: readonly string[]): readonly Check[] {
  const unknown = names.filter((name) => !CHECKS.some((check) => check.name === name));
  if (unknown.length > 0) throw new Error(`the conformance suite has no check ${unknown.join(", ")}`);
  return CHECKS.filter(({ name }) => IS_FULL_MATRIX || names.includes(name));
}

/** For a backend that shares most of its code with one that gets the whole suite. */
export function describeVariant(backend: Backend, options: ConformanceOptions, names: readonly string[]): void {
  describeChecks(
    backend,
    { ...options, name: `${options.name}${IS_FULL_MATRIX ? "" : " (a sample)"}` },
    sampleOf(names),
  );
}
