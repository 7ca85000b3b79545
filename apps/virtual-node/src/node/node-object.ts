import type * as k8s from "@kubernetes/client-node";
import type { Health, MachineFacts, ObjectMeta, ResourceList, Wire } from "@podferry/core";
import { GPU_KIND_PREFIX } from "@podferry/core/admission";
import { parseQuantity } from "@podferry/core/spec";
import { timestamp } from "@podferry/core/text";
import type { NodeConfig } from "../config.ts";

export type Node = Wire<k8s.V1Node> & { readonly metadata: ObjectMeta };
type NodeStatus = Wire<k8s.V1NodeStatus>;
type Condition = Wire<k8s.V1NodeCondition>;
type Taint = Wire<k8s.V1Taint>;

/** The release whose kubelet podferry follows. */
const KUBELET_VERSION = "v1.34.0-podferry";
const ARCHITECTURE = process.arch === "x64" ? "amd64" : process.arch;
/** For what neither config nor backend states, as behind a queue, where the cluster need not hold pods back. */
const DEFAULT_CAPACITY: ResourceList = { cpu: "1000", memory: "4Ti", pods: "10000" };
const UNREACHABLE_TAINT: Taint = { key: "podferry.io/backend-unreachable", effect: "NoSchedule" };
/** Which labels and taints are ours, so that those dropped from the config can be told from an administrator's. */
const MANAGED_LABELS = "podferry.io/managed-labels";
const MANAGED_TAINTS = "podferry.io/managed-taints";

export interface NodeFacts {
  readonly config: NodeConfig;
  readonly backendName: string;
  readonly address: string;
  readonly port: number;
  readonly health: Health;
  /** Unknown until the backend has answered once. */
  readonly backendCapacity: ResourceList | undefined;
  readonly machines?: MachineFacts;
}

function labelsOf({ config, backendName, machines }: NodeFacts): Record<string, string> {
  return {
    "kubernetes.io/hostname": config.name,
    "kubernetes.io/os": "linux",
    "kubernetes.io/arch": ARCHITECTURE,
    "kubernetes.io/role": "agent",
    "node.kubernetes.io/exclude-from-external-load-balancers": "true",
    type: "virtual-kubelet",
    "virtual-node.interlink/type": "virtual-kubelet",
    "podferry.io/backend":
      backendName
        .match(/[a-z0-9]+/gi)
        ?.join("-")
        .slice(0, 63)
        .replace(/-$/, "") ?? "",
    ...Object.fromEntries(machines?.gpuKinds.map((kind) => [GPU_KIND_PREFIX + kind, "true"]) ?? []),
    ...config.labels,
  };
}

const taintId = ({ key, effect }: Taint): string => `${key}:${effect}`;

/** A merge patch that gives the Node our labels, taints and provider ID. For no Node, the object to create. */
export function desiredNode(facts: NodeFacts, current: Node | undefined): object {
  const managed = (key: string): string[] => current?.metadata.annotations?.[key]?.split(",").filter(Boolean) ?? [];
  const labels = labelsOf(facts);
  const taints = [...facts.config.taints, ...(facts.health.reachable ? [] : [UNREACHABLE_TAINT])];
  const ours = new Set([...managed(MANAGED_TAINTS), ...taints.map(taintId)]);
  const others = current?.spec?.taints?.filter((taint) => !ours.has(taintId(taint))) ?? [];
  return {
    metadata: {
      name: facts.config.name,
      // The list of taints is replaced whole, so it must not have changed since we read it.
      resourceVersion: current?.metadata.resourceVersion,
      labels: { ...Object.fromEntries(managed(MANAGED_LABELS).map((key) => [key, null])), ...labels },
      annotations: { [MANAGED_LABELS]: Object.keys(labels).join(), [MANAGED_TAINTS]: taints.map(taintId).join() },
    },
    spec: {
      providerID: current?.spec?.providerID ?? `podferry://${facts.config.name}`,
      taints: [...others, ...taints],
    },
  };
}

export function capacityOf({ config, backendCapacity }: NodeFacts, current: Node | undefined): ResourceList {
  const configured = Object.entries(config.capacity).map(([name, amount]) => [name, String(amount)]);
  // Only the config can close the node with a zero.
  const told = Object.entries(backendCapacity ?? current?.status?.capacity ?? {});
  const usable = told.filter(([, amount]) => parseQuantity(amount) > 0);
  return { ...DEFAULT_CAPACITY, ...Object.fromEntries([...usable, ...configured]) };
}

function partitionCondition({ outages }: MachineFacts): Condition {
  const type = "PartitionUnavailable";
  if (outages.length === 0)
    return { type, status: "False", reason: "NoOutage", message: "no partition is known to be out" };
  return { type, status: "True", reason: "DrainedOrDown", message: outages.join("; ").slice(0, 1024) };
}

/** Ready says that this daemon runs. If it followed the backend, an SSH outage would get healthy jobs evicted. */
export function conditionsOf({ health, machines }: NodeFacts): readonly Condition[] {
  const unwatched = { status: "False", reason: "NotApplicable", message: "podferry evicts no pods" };
  return [
    { type: "MemoryPressure", ...unwatched },
    { type: "DiskPressure", ...unwatched },
    { type: "PIDPressure", ...unwatched },
    { type: "NetworkUnavailable", status: "False", reason: "NotApplicable", message: "pods use the backend's network" },
    health.reachable
      ? { type: "BackendUnreachable", status: "False", reason: "BackendAnswers", message: "the backend answers" }
      : { type: "BackendUnreachable", status: "True", reason: "BackendError", message: health.cause.slice(0, 1024) },
    ...(machines ? [partitionCondition(machines)] : []),
    { type: "Ready", status: "True", reason: "KubeletReady", message: "podferry is posting ready status" },
  ];
}

export function desiredStatus(facts: NodeFacts, current: Node | undefined, nowMs: number): NodeStatus {
  const capacity = capacityOf(facts, current);
  const now = timestamp(nowMs);
  const conditions = conditionsOf(facts).map((condition) => {
    const before = current?.status?.conditions?.find(({ type }) => type === condition.type);
    const lastTransitionTime = before?.status === condition.status ? before.lastTransitionTime : now;
    return { ...condition, lastHeartbeatTime: now, lastTransitionTime };
  });
  const others = current?.status?.conditions?.filter((other) => !conditions.some(({ type }) => type === other.type));
  return {
    capacity,
    allocatable: capacity,
    conditions: [...(others ?? []), ...conditions],
    // No Hostname entry: an API server prefers it, and a virtual node's name does not resolve.
    addresses: [{ type: "InternalIP", address: facts.address }],
    daemonEndpoints: { kubeletEndpoint: { Port: facts.port } },
    nodeInfo: {
      architecture: ARCHITECTURE,
      operatingSystem: "linux",
      kubeletVersion: KUBELET_VERSION,
      containerRuntimeVersion: `podferry://${facts.backendName}`,
      osImage: "podferry",
      bootID: "",
      kernelVersion: "",
      kubeProxyVersion: "",
      machineID: "",
      systemUUID: "",
    },
  };
}
