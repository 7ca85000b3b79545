import type { ContainerStatus, Pod, PodCondition, PodStatus } from "@podferry/core";

export const JOB_ID_ANNOTATION = "podferry.io/job-id";
const EPHEMERAL_REFUSAL = "this backend cannot add a container to a running pod; use kubectl exec, or debug --copy-to";

const OWN_CONDITIONS = new Set([
  "PodReadyToStartContainers",
  "Initialized",
  "Ready",
  "ContainersReady",
  "PodScheduled",
]);

/** Whether the API server's copy has all that a patch would set, and nothing that it would clear. */
function shows(shown: unknown, wanted: unknown): boolean {
  if (wanted === undefined) return true;
  if (wanted === null || wanted === "") return shown === undefined || shown === null || shown === "";
  if (typeof wanted !== "object") return shown === wanted;
  if (Array.isArray(wanted)) {
    const items = Array.isArray(shown) ? shown : [];
    return items.length === wanted.length && wanted.every((item, index) => shows(items[index], item));
  }
  return Object.entries(wanted).every(([key, value]) => shows((shown as Record<string, unknown>)?.[key], value));
}

function ownConditions(pod: Pod, status: PodStatus): readonly PodCondition[] {
  return (status.conditions ?? [])
    .filter(({ type }) => OWN_CONDITIONS.has(type) || type === "DisruptionTarget")
    .map((condition) => {
      const shown = pod.status?.conditions?.find(({ type }) => type === condition.type);
      return shown?.status === condition.status
        ? { ...condition, lastTransitionTime: shown.lastTransitionTime }
        : condition;
    });
}

/** Terminated, not waiting, because `kubectl debug` would wait for ever. */
export function refusedEphemeralContainers(pod: Pod): readonly ContainerStatus[] | undefined {
  return pod.spec.ephemeralContainers?.map(({ name, image = "" }, index) => {
    const message = `spec.ephemeralContainers[${index}] ("${name}"): ${EPHEMERAL_REFUSAL}`;
    const state = { terminated: { exitCode: 128, reason: "StartError", message } };
    return { name, image, imageID: "", ready: false, restartCount: 0, state };
  });
}

/**
 * A strategic merge patch for `pods/status`, or nothing if the pod shows this status already. It needs no
 * resourceVersion: conditions merge by type, so other writers' are kept, and the UID guards against a namesake.
 */
export function statusPatch(
  pod: Pod,
  status: PodStatus,
  annotations: Readonly<Record<string, string>> = {},
): object | undefined {
  const { conditions: _, qosClass: __, podIPs, hostIPs, ...rest } = status;
  const plain = {
    ...rest,
    startTime: pod.status?.startTime ?? status.startTime,
    reason: status.reason ?? null,
    message: status.message ?? null,
    initContainerStatuses: status.initContainerStatuses ?? null,
    containerStatuses: status.containerStatuses ?? null,
  };
  const conditions = ownConditions(pod, status).map((condition) => ({ reason: null, message: null, ...condition }));
  const metadata = {
    uid: pod.metadata.uid,
    ...(Object.keys(annotations).length > 0 && { annotations }),
  };
  const isShown = (condition: { readonly type: string }): boolean =>
    shows(
      pod.status?.conditions?.find(({ type }) => type === condition.type),
      condition,
    );
  if (shows(pod, { metadata, status: plain }) && conditions.every(isShown)) return undefined;
  const replacing = (list: readonly object[] | undefined): unknown => list && [...list, { $patch: "replace" }];
  const isOthers = ({ type }: PodCondition): boolean => !conditions.some((own) => own.type === type);
  // Without this, a merge would put the conditions in the order in which they first appeared.
  const order = [...(pod.status?.conditions?.filter(isOthers) ?? []), ...conditions];
  return {
    metadata,
    status: {
      ...plain,
      podIPs: replacing(podIPs),
      hostIPs: replacing(hostIPs),
      conditions,
      "$setElementOrder/conditions": order.map(({ type }) => ({ type })),
    },
  };
}
