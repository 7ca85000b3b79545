import type { ContainerStatus, Pod } from "@podferry/core";
import { containersOf } from "@podferry/core/spec";
import { containerStatuses } from "./table.ts";

const NOT_YET_STARTED = ["PodInitializing", "ContainerCreating"];

function withMessage(text: string, message: string | undefined): string {
  return message ? `${text}: ${message.trim().replace(/\s*\n\s*/g, " ")}` : text;
}

function describeContainer(
  { name, state, ready, restartCount }: ContainerStatus,
  hasReadinessProbe: boolean,
  podReason: string | undefined,
): string | undefined {
  const subject = `container ${name}${restartCount > 0 ? ` (restart ${restartCount})` : ""}`;
  if (state?.running) return `${subject} is ${hasReadinessProbe && ready ? "ready" : "running"}`;
  if (state?.terminated) {
    const { exitCode, reason, message } = state.terminated;
    return withMessage(`${subject} exited ${exitCode} (${reason})`, message);
  }
  const { reason = "", message } = state?.waiting ?? {};
  if ([...NOT_YET_STARTED, podReason].includes(reason) && !message) return undefined;
  return withMessage(`${subject} is waiting (${reason})`, message);
}

function describe(pod: Pod): readonly string[] {
  const { phase, reason, message } = pod.status ?? {};
  const specs = containersOf(pod).map(({ container }) => container);
  const probed = new Set(specs.filter(({ readinessProbe }) => readinessProbe).map(({ name }) => name));
  return [
    ...containerStatuses(pod).flatMap((status) => describeContainer(status, probed.has(status.name), reason) ?? []),
    withMessage(`pod ${pod.metadata.name} is ${phase}${reason ? ` (${reason})` : ""}`, message),
  ];
}

/** A sentence for each thing that differs between two statuses. */
export function describeChanges(before: Pod | undefined, after: Pod): readonly string[] {
  const known = new Set(before === undefined ? [] : describe(before));
  return describe(after).filter((sentence) => !known.has(sentence));
}
