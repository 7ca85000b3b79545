import type { Phase, PodCondition, PodStatus } from "../../contracts/index.ts";
import type { Revision } from "../lifecycle/plan.ts";
import type { Row } from "./row.ts";

interface StatusParts {
  readonly rows: readonly Row[];
  readonly phase: Phase;
  readonly conditions: readonly PodCondition[];
  readonly revision: Revision;
  readonly qosClass: string;
  readonly startTime: string;
  readonly podIp?: string;
  readonly reason?: string;
  readonly message?: string;
}

export function podStatusOf({
  rows,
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
    containerStatuses: apps.sort((a, b) => (a.name < b.name ? -1 : 1)),
    qosClass,
  };
}
