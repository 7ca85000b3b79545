import type { DecisionBuilder } from "./actions.ts";
import type { ProbeResult, Target } from "./events.ts";
import type { PlannedContainer, ProbeKind, ProbePlan } from "./plan.ts";
import type { Instance, ProbeRecord } from "./state.ts";

/** A kubelet looks about once a second, so it seldom takes a sidecar that dies at once for started. */
const SETTLE_MS = 500;
/** A kubelet also probes readiness at each of the status changes that follow a start. */
const EARLY_READINESS = { runs: 3, periodMs: 1000 };

export function isStarted(planned: PlannedContainer, instance: Instance | undefined): boolean {
  if (!instance || instance.ending || instance.postStart !== "passed") return false;
  if (planned.probes.startup) return instance.probes.startup?.passing ?? false;
  return planned.role !== "sidecar" || instance.settled;
}

export function isReady(planned: PlannedContainer, instance: Instance | undefined): boolean {
  if (!isStarted(planned, instance)) return false;
  return !planned.probes.readiness || (instance?.probes.readiness?.passing ?? false);
}

export function afterProbe(
  kind: ProbeKind,
  plan: ProbePlan,
  before: ProbeRecord | undefined,
  { result, beganAtMs }: { readonly result: ProbeResult; readonly beganAtMs: number },
): ProbeRecord {
  const { passing, against, runs } = before ?? { passing: kind === "liveness", against: 0, runs: 0 };
  const ran = { runs: runs + 1, lastAtMs: beganAtMs };
  if (result === "errored") return { ...ran, passing, against };
  const passed = result === "passed";
  // A startup probe has no verdict to begin with, so its failures count too.
  if (kind === "startup") return { ...ran, passing: passed, against: passed ? 0 : against + 1 };
  if (passed === passing) return { ...ran, passing, against: 0 };
  const flips = against + 1 >= (passed ? plan.successThreshold : plan.failureThreshold);
  return flips ? { ...ran, passing: passed, against: 0 } : { ...ran, passing, against: against + 1 };
}

/** The probe whose failures condemn this instance, if any. */
export function failedProbe({ probes }: PlannedContainer, instance: Instance): "startup" | "liveness" | undefined {
  if (probes.startup && (instance.probes.startup?.against ?? 0) >= probes.startup.failureThreshold) return "startup";
  return instance.probes.liveness?.passing === false ? "liveness" : undefined;
}

function probeDueMs(kind: ProbeKind, plan: ProbePlan, instance: Instance): number {
  const record = instance.probes[kind];
  if (kind === "readiness") {
    if (!record) return instance.startedAtMs + plan.delayMs;
    const early = !record.passing && record.runs < EARLY_READINESS.runs && plan.delayMs === 0;
    return record.lastAtMs + (early ? Math.min(plan.periodMs, EARLY_READINESS.periodMs) : plan.periodMs);
  }
  // On a kubelet the first tick comes about a period after the start. Probing at once would kill containers that it spares.
  return record ? record.lastAtMs + plan.periodMs : instance.startedAtMs + Math.max(plan.delayMs, plan.periodMs);
}

export function decideProbes(
  decision: DecisionBuilder,
  planned: PlannedContainer,
  instance: Instance,
  target: Target,
): void {
  if (instance.postStart !== "passed") return;
  const started = isStarted(planned, instance);
  const wanted: ProbeKind[] = started ? ["readiness"] : [];
  if (!instance.stop) wanted.push(started ? "liveness" : "startup");
  for (const probe of wanted) {
    const plan = planned.probes[probe];
    if (plan && decision.reached(probeDueMs(probe, plan, instance)))
      decision.actions.push({ type: "probe", probe, ...target });
  }
  if (!started && !planned.probes.startup && decision.reached(instance.startedAtMs + SETTLE_MS)) {
    decision.facts.push({ type: "settled", ...target });
  }
}
