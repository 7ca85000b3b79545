import { setTimeout as sleep } from "node:timers/promises";
import type { ContainerStatus, PodStatus } from "@podferry/core";
import { allContainerStatuses, isTerminal } from "@podferry/core/status";
import type { Condition, ContainerCondition } from "../scenarios/scenario.ts";
import type { Subject } from "./subject.ts";

/** Asks until `test` holds, and tells whether it did in time. */
export async function eventually(
  test: () => boolean | Promise<boolean>,
  timeoutMs: number,
  everyMs = 50,
): Promise<boolean> {
  const deadlineMs = Date.now() + timeoutMs;
  while (!(await test())) {
    if (Date.now() >= deadlineMs) return false;
    await sleep(everyMs);
  }
  return true;
}

function statesOf({ state }: ContainerStatus): (string | undefined)[] {
  if (state?.running) return ["running", "begun"];
  return state?.terminated ? ["terminated", "begun"] : [state?.waiting?.reason];
}

function containerMeets(container: ContainerStatus | undefined, wanted: ContainerCondition): boolean {
  if (container === undefined) return false;
  const { state, restartCount = container.restartCount, ready = container.ready, started = container.started } = wanted;
  if (state !== undefined && !statesOf(container).includes(state)) return false;
  return restartCount === container.restartCount && ready === container.ready && started === container.started;
}

function meets(status: PodStatus, subject: Subject, condition: Condition): boolean {
  if (condition === "ended") return isTerminal(status);
  if (condition === "ready") return status.conditions?.some((c) => c.type === "Ready" && c.status === "True") ?? false;
  if ("event" in condition) {
    return allContainerStatuses(status).length > 0 && subject.events.some((event) => event.reason === condition.event);
  }
  const find = (name: string): ContainerStatus | undefined => allContainerStatuses(status).find((c) => c.name === name);
  return Object.entries(condition.containers).every(([name, wanted]) => containerMeets(find(name), wanted));
}

export function latestMeeting(subject: Subject, condition: Condition): PodStatus | undefined {
  return subject.statuses.findLast((status) => meets(status, subject, condition));
}

export async function waitFor(subject: Subject, condition: Condition, timeoutMs: number): Promise<PodStatus> {
  await eventually(
    () => latestMeeting(subject, condition) !== undefined || isTerminal(subject.statuses.at(-1)),
    timeoutMs,
  );
  const status = latestMeeting(subject, condition);
  if (status !== undefined) return status;
  const events = subject.events.slice(-12).map((event) => `  ${event.reason}: ${event.message}`);
  throw new Error(
    [
      `the pod never reached ${JSON.stringify(condition)}`,
      `last status: ${JSON.stringify(subject.statuses.at(-1))}`,
      "last events:",
      ...events,
    ].join("\n"),
  );
}
