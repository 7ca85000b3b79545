import type { Finding, Pod, PodStatus } from "@podferry/core";
import { describeFindings } from "@podferry/core/admission";
import { containersOf } from "@podferry/core/spec";
import { endedStatus, rejectedStatus, waitingStatus } from "@podferry/core/status";

/** The reason of a pod that stays Pending and was never given to the backend. */
const HELD = "PodNotSupported";

/** These make a new pod for each one that fails, with no limit. A Job or a workflow counts its failures. */
const TIRELESS_CONTROLLERS = new Set(["DaemonSet", "ReplicaSet", "ReplicationController", "StatefulSet"]);

function controllerKind(pod: Pod): string {
  return pod.metadata.ownerReferences?.find((owner) => owner.controller)?.kind ?? "";
}

function heldStatus(pod: Pod, message: string, nowMs: number): PodStatus {
  const startedAtMs = Date.parse(pod.status?.startTime ?? "") || nowMs;
  const containers = Object.fromEntries(
    containersOf(pod).map(({ container }) => [container.name, { reason: HELD, message }]),
  );
  return waitingStatus(pod, { startedAtMs, reason: HELD, message, containers });
}

export function refusedStatus(pod: Pod, refusals: readonly Finding[], nowMs: number): PodStatus {
  return TIRELESS_CONTROLLERS.has(controllerKind(pod))
    ? heldStatus(pod, describeFindings(refusals), nowMs)
    : rejectedStatus(pod, refusals, nowMs);
}

export function lostStatus(pod: Pod, previous: PodStatus | undefined, atMs: number): PodStatus {
  const message = "The node has no record of this pod, which may have run already, so it is not started again";
  return endedStatus(pod, previous, { atMs, reason: "PodLost", message });
}

/** Only a node sets startTime, and we do so only for a pod that is held or that the provider has taken. */
export function wasTaken({ status }: Pod): boolean {
  return status?.startTime !== undefined && status.reason !== HELD;
}

/** For a pod that the provider does not have: the status that keeps it from there, or nothing if it may be created. */
export function verdictBeforeCreate(pod: Pod, nowMs: number): PodStatus | undefined {
  if (wasTaken(pod)) return lostStatus(pod, pod.status, nowMs);
  if (controllerKind(pod) !== "DaemonSet") return undefined;
  const message = "metadata.ownerReferences: a virtual node is not a machine, so it runs no DaemonSet pods";
  return heldStatus(pod, `${message}; keep them away with a node affinity on the label podferry.io/backend`, nowMs);
}
