import type { JobSpec, Pod } from "@podferry/core";
import { containersOf } from "@podferry/core/spec";
import type { Field } from "../field.ts";
import { parseIndexes } from "./indexes.ts";

const MAX_COMPLETIONS = 100_000;
const COUNTS = ["backoffLimit", "backoffLimitPerIndex", "maxFailedIndexes"] as const;

/** With the API server's defaults. Without `completions`, the first pod to succeed says that the work is done. */
export interface Job extends JobSpec {
  readonly parallelism: number;
  readonly backoffLimit: number;
}

function checkFailurePolicy({ podFailurePolicy, backoffLimitPerIndex }: JobSpec, pod: Pod, field: Field): void {
  if (podFailurePolicy && pod.spec.restartPolicy !== "Never") field.fail("needs pods with restartPolicy: Never");
  field.at("rules").each(podFailurePolicy?.rules, (rule, at) => {
    at.at("action").oneOf(rule.action, ["FailJob", "FailIndex", "Ignore", "Count"]);
    if (rule.action === "FailIndex" && backoffLimitPerIndex === undefined)
      at.at("action").fail("needs backoffLimitPerIndex");
    at.exactlyOne(rule, ["onExitCodes", "onPodConditions"]);
    if (!rule.onExitCodes) return;
    const { operator, values, containerName } = rule.onExitCodes;
    const codes = at.at("onExitCodes");
    codes.at("operator").oneOf(operator, ["In", "NotIn"]);
    if (!values?.length) codes.at("values").fail("needs an exit code");
    if (operator === "In" && values?.includes(0)) codes.at("values").fail("has 0, which is no failure", "remove it");
    codes.at("containerName").oneOf(
      containerName,
      containersOf(pod).map(({ container }) => container.name),
    );
  });
}

function checkSuccessPolicy({ successPolicy }: JobSpec, completions: number, field: Field): void {
  field.at("rules").each(successPolicy?.rules, ({ succeededIndexes, succeededCount }, at) => {
    if (succeededIndexes === undefined && succeededCount === undefined)
      at.fail("needs succeededIndexes or succeededCount");
    const spans =
      succeededIndexes === undefined ? [[0, completions - 1] as const] : parseIndexes(succeededIndexes, completions);
    if (!spans) at.at("succeededIndexes").fail("must be rising indexes below completions, such as 0,2-4");
    else
      at.at("succeededCount").between(
        succeededCount,
        1,
        spans.reduce((sum, [first, last]) => sum + last - first + 1, 0),
      );
  });
}

/** `pod` is made from its template. */
export function checkJob(spec: JobSpec, pod: Pod, field: Field): Job {
  const { completionMode, backoffLimitPerIndex, maxFailedIndexes, parallelism = 1 } = spec;
  const completions = spec.completions ?? (spec.parallelism === undefined ? 1 : undefined);
  field.at("completionMode").oneOf(completionMode, ["NonIndexed", "Indexed"]);
  field.at("completions").between(completions, 0, MAX_COMPLETIONS);
  field.at("parallelism").between(parallelism, 1, MAX_COMPLETIONS);
  field.at("activeDeadlineSeconds").between(spec.activeDeadlineSeconds, 1);
  for (const key of COUNTS) field.at(key).between(spec[key], 0);
  if (spec.suspend) field.at("suspend").fail("would keep the Job from ever starting here", "remove it");
  if (completionMode === "Indexed" && completions === undefined)
    field.at("completions").fail("is required for an Indexed Job");
  for (const key of ["backoffLimitPerIndex", "successPolicy"] as const)
    if (spec[key] !== undefined && completionMode !== "Indexed") field.at(key).fail("needs completionMode: Indexed");
  if (backoffLimitPerIndex !== undefined && pod.spec.restartPolicy !== "Never")
    field.at("backoffLimitPerIndex").fail("needs pods with restartPolicy: Never");
  if (maxFailedIndexes !== undefined && backoffLimitPerIndex === undefined)
    field.at("maxFailedIndexes").fail("needs backoffLimitPerIndex");
  checkFailurePolicy(spec, pod, field.at("podFailurePolicy"));
  checkSuccessPolicy(spec, completions ?? 0, field.at("successPolicy"));
  const backoffLimit = spec.backoffLimit ?? (backoffLimitPerIndex === undefined ? 6 : 2 ** 31 - 1);
  return { ...spec, completions, parallelism, backoffLimit };
}
