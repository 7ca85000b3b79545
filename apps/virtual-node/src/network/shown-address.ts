import type { Pod, PodStatus } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";

/** "false" keeps a pod off the cluster's network. The node writes "true" with the first status of a pod that is on it. */
export const CLUSTER_NETWORK_ANNOTATION = "podferry.io/cluster-network";

export interface ClusterAddress {
  /** Its gateway's, once it has had one. */
  readonly ip?: string;
  readonly wasLinked: boolean;
}

const isReady = (status: PodStatus | undefined): boolean =>
  status?.conditions?.some(({ type, status: value }) => type === "Ready" && value === "True") ?? false;

/** A pod's address is its gateway's, and the pod is not Ready until that can reach it. `shown` is the API server's copy. */
export function withAddress(status: PodStatus, { ip, wasLinked }: ClusterAddress, shown: Pod | undefined): PodStatus {
  if (!status.podIP) return status;
  const podIP = ip ?? shown?.status?.podIP ?? (isTerminal(status) ? status.podIP : undefined);
  const isHeld = !wasLinked && isReady(status) && !isReady(shown?.status);
  const held = { status: "False", reason: "NetworkNotReady", message: "the pod has no link to its gateway yet" };
  return {
    ...status,
    podIP,
    podIPs: podIP ? [{ ip: podIP }] : undefined,
    conditions: status.conditions?.map((it) => (isHeld && it.type === "Ready" ? { ...it, ...held } : it)),
  };
}
