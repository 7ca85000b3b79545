import type { Backoff } from "@podferry/system/backoff";
import {
  type Container,
  type ContainerStatus,
  type Pod,
  type PodCondition,
  type Probe,
  type Settings,
  SIDECAR_POLICIES,
  type SidecarPolicy,
} from "../../contracts/index.ts";
import {
  containersOf,
  type DeclaredContainer,
  ephemeralContainersOf,
  mountedVolumes,
  type Role,
} from "../spec/containers.ts";
import { canonicalQuantity, parseQuantity } from "../spec/quantity.ts";
import { type QosClass, qosClass } from "../spec/resources.ts";

export const SIDECAR_POLICY_ANNOTATION = "podferry.io/sidecar-policy";

export const PROBE_KINDS = ["startup", "liveness", "readiness"] as const;
export type ProbeKind = (typeof PROBE_KINDS)[number];

export type RestartPolicy = "Always" | "OnFailure" | "Never";

export interface ProbePlan {
  readonly delayMs: number;
  readonly periodMs: number;
  readonly successThreshold: number;
  readonly failureThreshold: number;
  readonly graceMs: number;
}

export interface PlannedContainer {
  readonly name: string;
  readonly role: Role;
  /** The container's own, or else the pod's. */
  readonly restartPolicy: RestartPolicy;
  readonly restartRules: readonly { readonly operator: "In" | "NotIn"; readonly exitCodes: readonly number[] }[];
  readonly probes: { readonly [Kind in ProbeKind]?: ProbePlan };
  readonly hasPostStart: boolean;
  readonly hasPreStop: boolean;
  /** These two are only for its status, and missing from journals of format 1. */
  readonly resources?: ContainerStatus["resources"];
  readonly volumeMounts?: ContainerStatus["volumeMounts"];
}

/** Of an emptyDir. */
export interface SizeLimit {
  readonly volume: string;
  readonly bytes: number;
  /** The same, as the API server spells it. */
  readonly quantity: string;
}

/** What the rules need of a pod, and never changes. The journal stores it, so it holds no command or variable. */
export interface Plan {
  readonly uid: string;
  readonly namespace: string;
  readonly name: string;
  /** Init containers and sidecars in their order, then the apps. */
  readonly containers: readonly PlannedContainer[];
  readonly restartPolicy: RestartPolicy;
  readonly sidecarPolicy: SidecarPolicy;
  readonly backoff: Backoff;
  readonly graceMs: number;
  readonly qosClass: QosClass;
  readonly sizeLimits?: readonly SizeLimit[];
}

/** What an update can change. */
export interface Revision {
  readonly generation: number;
  /** In the order of `Plan.containers`. */
  readonly images: readonly string[];
  /** Their records follow those of `Plan.containers`, so the list only grows. */
  readonly ephemeral?: readonly { readonly planned: PlannedContainer; readonly image: string }[];
  readonly deadlineMs?: number;
  readonly gates: readonly { readonly type: string; readonly status?: PodCondition["status"] }[];
  readonly hostIp?: string;
}

function policyOf(declared: string | undefined, inherited: RestartPolicy): RestartPolicy {
  return declared === "Always" || declared === "OnFailure" || declared === "Never" ? declared : inherited;
}

function planProbe(probe: Probe, podGraceSeconds: number): ProbePlan {
  return {
    delayMs: (probe.initialDelaySeconds ?? 0) * 1000,
    periodMs: (probe.periodSeconds || 10) * 1000,
    successThreshold: probe.successThreshold || 1,
    failureThreshold: probe.failureThreshold || 3,
    graceMs: (probe.terminationGracePeriodSeconds ?? podGraceSeconds) * 1000,
  };
}

function planContainer({ container, role }: DeclaredContainer, policy: RestartPolicy, grace: number): PlannedContainer {
  const probes: { [Kind in ProbeKind]?: ProbePlan } = {};
  for (const kind of PROBE_KINDS) {
    const probe = container[`${kind}Probe`];
    if (probe && role !== "init") probes[kind] = planProbe(probe, grace);
  }
  return {
    name: container.name,
    role,
    restartPolicy: policyOf(container.restartPolicy, policy),
    restartRules: (container.restartPolicyRules ?? []).map(({ exitCodes }) => ({
      operator: exitCodes?.operator === "NotIn" ? "NotIn" : "In",
      exitCodes: exitCodes?.values ?? [],
    })),
    probes,
    hasPostStart: Boolean(container.lifecycle?.postStart),
    hasPreStop: Boolean(container.lifecycle?.preStop),
    resources: container.resources ?? {},
    ...mountStatusesOf(container),
  };
}

function planEphemeral({ container: { name, volumeMounts }, ...rest }: DeclaredContainer): PlannedContainer {
  return planContainer({ ...rest, container: { name, volumeMounts } }, "Never", 0);
}

export function mountStatusesOf({ volumeMounts = [] }: Container): Pick<ContainerStatus, "volumeMounts"> {
  const statuses = volumeMounts.map(({ name, mountPath, readOnly }) => ({
    name,
    mountPath,
    ...(readOnly && { readOnly, recursiveReadOnly: "Disabled" }),
  }));
  return statuses.length > 0 ? { volumeMounts: statuses } : {};
}

function sizeLimitsOf(pod: Pod): SizeLimit[] {
  return mountedVolumes(pod).flatMap(({ volume }) => {
    const limit = volume.emptyDir?.sizeLimit ?? "0";
    const bytes = parseQuantity(limit);
    return bytes > 0 ? [{ volume: volume.name, bytes, quantity: canonicalQuantity(limit) }] : [];
  });
}

export function backoffOf({ lifecycle }: Settings): Backoff {
  return { initialMs: lifecycle.backoff.initialSeconds * 1000, maxMs: lifecycle.backoff.maxSeconds * 1000 };
}

export function planOf(pod: Pod, settings: Settings): Plan {
  const { uid, namespace, name, annotations } = pod.metadata;
  const restartPolicy = policyOf(pod.spec.restartPolicy, "Always");
  const graceSeconds = pod.spec.terminationGracePeriodSeconds ?? 30;
  const askedPolicy = SIDECAR_POLICIES.find((policy) => policy === annotations?.[SIDECAR_POLICY_ANNOTATION]);
  const sizeLimits = sizeLimitsOf(pod);
  return {
    uid,
    namespace,
    name,
    containers: containersOf(pod).map((declared) => planContainer(declared, restartPolicy, graceSeconds)),
    restartPolicy,
    sidecarPolicy: askedPolicy ?? settings.lifecycle.sidecarPolicy,
    backoff: backoffOf(settings),
    graceMs: graceSeconds * 1000,
    qosClass: qosClass(pod),
    ...(sizeLimits.length > 0 && { sizeLimits }),
  };
}

export function revisionOf(pod: Pod, hostIp?: string): Revision {
  const { activeDeadlineSeconds, readinessGates } = pod.spec;
  const ephemeral = ephemeralContainersOf(pod).map((it) => ({
    planned: planEphemeral(it),
    image: it.container.image ?? "",
  }));
  return {
    generation: pod.metadata.generation ?? 1,
    images: containersOf(pod).map(({ container }) => container.image ?? ""),
    ...(ephemeral.length > 0 && { ephemeral }),
    deadlineMs: activeDeadlineSeconds ? activeDeadlineSeconds * 1000 : undefined,
    gates: (readinessGates ?? []).map(({ conditionType: type }) => ({
      type,
      status: pod.status?.conditions?.find((condition) => condition.type === type)?.status,
    })),
    hostIp,
  };
}
