import type { JobSpec, PodStatus } from "@podferry/core";
import { allContainerStatuses } from "@podferry/core/status";

type Rule = NonNullable<JobSpec["podFailurePolicy"]>["rules"][number];

function matches({ onExitCodes, onPodConditions = [] }: Rule, status: PodStatus): boolean {
  if (!onExitCodes)
    return onPodConditions.some((wanted) =>
      status.conditions?.some(({ type, status: value }) => type === wanted.type && value === (wanted.status ?? "True")),
    );
  const { containerName, operator, values } = onExitCodes;
  return allContainerStatuses(status).some(({ name, state }) => {
    const exitCode = state?.terminated?.exitCode;
    return name === (containerName ?? name) && exitCode && values.includes(exitCode) === (operator === "In");
  });
}

/** What a failed pod means for its Job: the first rule that matches says. */
export function actionFor({ podFailurePolicy }: JobSpec, status: PodStatus): string {
  return podFailurePolicy?.rules.find((rule) => matches(rule, status))?.action ?? "Count";
}
