import type { ContainerStatus, Phase, PodCondition, PodStatus } from "../../contracts/index.ts";
import type { Revision } from "../lifecycle/plan.ts";
import type { Row } from "./row.ts";

interface StatusParts {
  readonly rows: readonly Row[];
  /** They count for neither the phase nor the conditions. */
  readonly ephemeral?: readonly ContainerStatus[];
  readonly phase: Phase;
  readonly conditions: readonly PodCondition[];
  readonly revision: Revision;
  readonly qosClass: string;
  readonly startTime: string;
  readonly podIp?: string;
  readonly reason?: string;
  readonly message?: string;
}

const byName = (a: ContainerStatus, b: ContainerStatus): number => (a.name < b.name ? -1 : 1);

export function podStatusOf({
  rows,
  ephemeral,
  phase,
  conditions,
  revision,
  qosClass,
  startTime,
  podIp,
  reason,
  message,
}: StatusParts): PodStatus {
  const { generation, hostIp } = revision;
  const inits = rows.filter(({ role }) => role !== "app").map(({ status }) => status);
  const apps = rows.filter(({ role }) => role === "app").map(({ status }) => status);
  return {
    observedGeneration: generation,
    phase,
    ...(reason && { reason }),
    ...(message && { message }),
    conditions,
    ...(hostIp && { hostIP: hostIp, hostIPs: [{ ip: hostIp }] }),
    ...(podIp && { podIP: podIp, podIPs: [{ ip: podIp }] }),
    startTime,
    ...(inits.length > 0 && { initContainerStatuses: inits }),
    containerStatuses: apps.sort(byName),
    ...(ephemeral && { ephemeralContainerStatuses: ephemeral.toSorted(byName) }),
    qosClass,
  };
}
