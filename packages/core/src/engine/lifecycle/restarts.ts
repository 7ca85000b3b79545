import { type Backoff, backoffMs } from "@podferry/system/backoff";
import type { PlannedContainer } from "./plan.ts";
import type { ContainerRecord, Ending, Instance } from "./state.ts";

const FORGIVEN_AFTER_MS = 600_000;

export function initFailed({ exitCode, reason }: { exitCode: number; reason?: string }): boolean {
  return exitCode !== 0 || reason === "OOMKilled";
}

function matchesRestartRule({ restartRules }: PlannedContainer, exitCode: number): boolean {
  return restartRules.some(({ operator, exitCodes }) => exitCodes.includes(exitCode) === (operator === "In"));
}

/** For an instance that has ended, in a pod that is not being stopped. */
export function willRestart(planned: PlannedContainer, { ending, stop }: Instance): boolean {
  if (!ending) return false;
  if (planned.role === "sidecar" || stop?.cause === "imageChanged") return true;
  if (planned.role === "init" && !initFailed(ending)) return false;
  if (matchesRestartRule(planned, ending.exitCode)) return true;
  switch (planned.restartPolicy) {
    case "Always":
      return true;
    case "OnFailure":
      return planned.role === "init" || ending.exitCode !== 0 || killedByProbe({ stop });
    case "Never":
      return false;
  }
}

function killedByProbe({ stop }: Pick<Instance, "stop">): boolean {
  return stop?.cause === "liveness" || stop?.cause === "startup";
}

/** The streak that counts against the next restart, which is to run `image`. */
export function streakAfter(instance: Instance, ending: Ending, image: string): number {
  const forgiven = ending.finishedAtMs - instance.startedAtMs > FORGIVEN_AFTER_MS;
  return forgiven || image !== instance.image ? 0 : instance.streak;
}

/** Counted from the exit. */
export function restartDelayMs({ current, previous }: ContainerRecord, image: string, backoff: Backoff): number {
  if (!current?.ending) return 0;
  const delayMs = backoffMs(streakAfter(current, current.ending, image), backoff);
  // A kubelet kills and restarts in one pass, in which the only exit that it knows of is still the one before.
  const servedMs =
    previous?.ending && killedByProbe(current) ? current.ending.finishedAtMs - previous.ending.finishedAtMs : 0;
  return servedMs >= delayMs ? 0 : delayMs;
}
