import type { Finding, PodEvent } from "../../contracts/index.ts";
import { DEADLINE_EXCEEDED, EVICTED } from "../status/phase.ts";
import { podLabel } from "../text.ts";
import type { EngineEvent } from "./events.ts";
import type { Plan, PlannedContainer } from "./plan.ts";
import { restartDelayMs, willRestart } from "./restarts.ts";
import { type PodState, type Slot, type StopCause, slotsOf } from "./state.ts";

/** A Kubernetes event, before it is given its pod and time. */
export type Announcement = Pick<PodEvent, "type" | "reason" | "message">;

export function normal(reason: string, message: string): Announcement {
  return { type: "Normal", reason, message };
}

export function warning(reason: string, message: string): Announcement {
  return { type: "Warning", reason, message };
}

export function unsupportedField({ field, message }: Finding): Announcement {
  return warning("UnsupportedField", `${field}: ${message}`);
}

export function fieldPathOf({ name, role }: Pick<PlannedContainer, "name" | "role">): string {
  const list = role === "app" ? "containers" : role === "ephemeral" ? "ephemeralContainers" : "initContainers";
  return `spec.${list}{${name}}`;
}

function killingMessage({ name, role, restartPolicy }: PlannedContainer, cause: StopCause): string {
  switch (cause) {
    case "pod":
      return `Stopping container ${name}`;
    case "postStart":
      return "FailedPostStartHook";
    case "imageChanged":
      return role === "app"
        ? `Container ${name} definition changed, will be restarted`
        : `Init container ${name} definition changed`;
    case "startup":
    case "liveness":
      if (role !== "app") return `Init container ${name} failed ${cause} probe`;
      return `Container ${name} failed ${cause} probe${restartPolicy === "Never" ? "" : ", will be restarted"}`;
  }
}

function backOff(plan: Plan, state: PodState, slot: Slot): Announcement[] {
  const restarts = !state.termination && slot.current && willRestart(slot.planned, slot.current);
  if (!restarts || restartDelayMs(slot, slot.image, plan.backoff) === 0) return [];
  return [warning("BackOff", `Back-off restarting failed container ${slot.planned.name} in pod ${podLabel(plan)}`)];
}

/** The events that a kubelet would post for a fact, given the state after it. */
export function announcementsOf(plan: Plan, state: PodState, event: EngineEvent): Announcement[] {
  if (event.type === "sandboxLost")
    return [normal("SandboxChanged", "Pod sandbox changed, it will be killed and re-created.")];
  if (event.type === "terminationBegan" && event.cause === "deadline")
    return [normal(DEADLINE_EXCEEDED.reason, DEADLINE_EXCEEDED.message)];
  if (event.type === "terminationBegan" && event.cause === "evicted") return [warning(EVICTED, event.message ?? "")];
  if (!("container" in event)) return [];
  const slot = slotsOf(plan, state).find(({ planned }) => planned.name === event.container);
  if (!slot) return [];
  const created = normal("Created", `Created container: ${event.container}`);
  switch (event.type) {
    case "blocked":
      return [warning("Failed", `Error: ${event.reason.includes("Image") ? event.reason : event.message}`)];
    case "pullBackedOff":
      return [
        normal("BackOff", `Back-off pulling image "${slot.image}"`),
        warning("Failed", "Error: ImagePullBackOff"),
      ];
    case "started":
      return [created, normal("Started", `Started container ${event.container}`)];
    case "startFailed":
      return [created, warning("Failed", `Error: ${event.message}`), ...backOff(plan, state, slot)];
    case "hookEnded":
      if (event.ok) return [];
      return [
        event.hook === "postStart"
          ? warning("FailedPostStartHook", "PostStartHook failed")
          : warning("FailedPreStopHook", "PreStopHook failed"),
      ];
    case "stopBegan":
      return [normal("Killing", killingMessage(slot.planned, event.cause))];
    case "exited": {
      const { reason, message } = event.ending;
      return [
        ...(reason === "StartError" ? [warning("Failed", `Error: ${message}`)] : []),
        ...backOff(plan, state, slot),
      ];
    }
    default:
      return [];
  }
}
