import type { ContainerStatus, Finding, Phase, Pod, PodStatus } from "../../contracts/index.ts";
import { describeFindings } from "../admission/findings.ts";
import { mountStatusesOf, revisionOf } from "../lifecycle/plan.ts";
import { containersOf } from "../spec/containers.ts";
import { qosClass } from "../spec/resources.ts";
import { timestamp } from "../text.ts";
import { conditionsOf } from "./conditions.ts";
import { isTerminal } from "./phase.ts";
import { podStatusOf } from "./pod-status.ts";
import { closedRows, creatingReason, lostStatus, type Row, waitingContainer } from "./row.ts";

// Statuses of a pod that no engine is running: it waits in a queue, was refused, or was ended from outside.

interface Explanation {
  readonly reason?: string;
  readonly message?: string;
}

export function allContainerStatuses(status: PodStatus | undefined): ContainerStatus[] {
  return [
    ...(status?.initContainerStatuses ?? []),
    ...(status?.containerStatuses ?? []),
    ...(status?.ephemeralContainerStatuses ?? []),
  ];
}

export function hasStartedAny(status: PodStatus | undefined): boolean {
  return allContainerStatuses(status).some(({ containerID }) => containerID);
}

/** The rows of an earlier status. A container that it does not list is waiting. */
export function rowsFrom(pod: Pod, previous: PodStatus | undefined): Row[] {
  const declared = containersOf(pod);
  const known = allContainerStatuses(previous);
  const reason = creatingReason(declared);
  return declared.map(({ container: { name, image = "" }, container, role }) => ({
    role,
    restarts: false,
    status: known.find((status) => status.name === name) ?? {
      ...waitingContainer(name, image, { reason }),
      ...mountStatusesOf(container),
    },
  }));
}

export function statusAfter(
  pod: Pod,
  previous: PodStatus | undefined,
  parts: Explanation & {
    readonly rows: readonly Row[];
    readonly phase: Phase;
    readonly hasSandbox: boolean;
    readonly ephemeral?: readonly ContainerStatus[];
  },
  nowMs: number,
): PodStatus {
  const inputs = { ...parts, revision: revisionOf(pod, previous?.hostIP) };
  return podStatusOf({
    ...inputs,
    conditions: conditionsOf(inputs, previous?.conditions ?? pod.status?.conditions ?? [], nowMs),
    qosClass: qosClass(pod),
    startTime: previous?.startTime ?? pod.status?.startTime ?? timestamp(nowMs),
    podIp: previous?.podIP,
  });
}

export function waitingStatus(
  pod: Pod,
  {
    startedAtMs,
    containers = {},
    reason,
    message,
  }: Explanation & {
    readonly startedAtMs: number;
    readonly containers?: Readonly<Record<string, { readonly reason: string; readonly message?: string }>>;
  },
): PodStatus {
  const rows = rowsFrom(pod, undefined).map((row): Row => {
    const waiting = Object.hasOwn(containers, row.status.name) ? containers[row.status.name] : undefined;
    return waiting ? { ...row, status: { ...row.status, state: { waiting } } } : row;
  });
  // A kubelet has made the sandbox by the time that it fails to get an image or a variable.
  const hasSandbox = Object.values(containers).some((waiting) => /Image|ConfigError/.test(waiting.reason));
  return statusAfter(pod, undefined, { rows, phase: "Pending", hasSandbox, reason, message }, startedAtMs);
}

interface Ending extends Explanation {
  readonly atMs: number;
  readonly deleted?: boolean;
  /** It was never taken on. As from a kubelet it gets no container statuses, whose reasons kubectl would show instead. */
  readonly rejected?: boolean;
}

/** Failed, unless `previous` is final already: only the pod's own exits can make it Succeeded. */
export function endedStatus(
  pod: Pod,
  previous: PodStatus | undefined,
  { atMs, reason, message, deleted, rejected }: Ending,
): PodStatus {
  if (previous && isTerminal(previous)) return previous;
  const rows = closedRows(rowsFrom(pod, previous), atMs);
  // As in the engine, a pod deleted while Pending keeps the conditions of a Pending pod.
  const phase = deleted && previous?.phase !== "Running" ? "Pending" : "Failed";
  const ephemeral = previous?.ephemeralContainerStatuses?.map((status) =>
    status.state?.running ? lostStatus(status, atMs) : status,
  );
  const whole = statusAfter(pod, previous, { rows, ephemeral, phase, hasSandbox: false, reason, message }, atMs);
  const { containerStatuses: _apps, initContainerStatuses: _inits, ...bare } = whole;
  return { ...(rejected ? bare : whole), phase: "Failed" };
}

export function rejectedStatus(pod: Pod, refusals: readonly Finding[], nowMs: number): PodStatus {
  const message = `Pod was rejected: ${describeFindings(refusals)}`;
  return endedStatus(pod, undefined, { atMs: nowMs, reason: "UnsupportedField", message, rejected: true });
}

/** Marks an end that is no fault of the pod's, so that a Job's `podFailurePolicy` can retry it. */
export function withDisruption(status: PodStatus, reason: string, atMs: number): PodStatus {
  const { message, conditions = [] } = status;
  const disruption = { type: "DisruptionTarget", status: "True", reason, message, lastTransitionTime: timestamp(atMs) };
  return { ...status, conditions: [...conditions, disruption] };
}
