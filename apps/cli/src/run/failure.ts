import { SetupError } from "@podferry/core";
import type { PodFiles } from "@podferry/manifest";
import { InputError } from "@podferry/manifest/input-error";
import type { RunRecord } from "../runs/record.ts";

/** Why a run could not begin, with its refusals placed in their files. */
export function errorOf({ refusals, message, fix }: NonNullable<RunRecord["failure"]>, { pods }: PodFiles): Error {
  if (!refusals) return new SetupError(message, fix ?? "podferry doctor checks the backend step by step");
  const problems = refusals.flatMap((refusal) => pods[refusal.workload]?.locate(refusal) ?? []);
  // Replicas are refused alike.
  return new InputError(...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values());
}
