import type { Pod, PodStatus } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import { hasStatus, ignoring } from "../api/api-error.ts";
import type { ApiClient } from "../api/client.ts";
import { slim } from "../api/list-watch.ts";
import { pathIn } from "../api/paths.ts";
import { CLUSTER_NETWORK_ANNOTATION } from "../network/shown-address.ts";
import { JOB_ID_ANNOTATION, refusedEphemeralContainers, statusPatch } from "./status-patch.ts";
import type { TrackedPod } from "./tracked-pod.ts";

const LEAST_INTERVAL_MS = 200;

const pathOf = ({ metadata }: Pod): string => pathIn(metadata.namespace, "pods", metadata.name);

/**
 * Once a container that its policy will not restart shows as terminated, the API server refuses any other state for
 * it, although a new image does restart it. That must not hold back the rest of the pod's status.
 */
function withRefusedRestartsLeftOut(pod: Pod, status: PodStatus, refusal: string): PodStatus {
  const keep = (list: "containerStatuses" | "initContainerStatuses"): PodStatus[typeof list] =>
    status[list]?.map((wanted, index) => {
      const refused = refusal.includes(`status.${list}[${index}].state: Forbidden`);
      return (refused && pod.status?.[list]?.find(({ name }) => name === wanted.name)) || wanted;
    });
  return {
    ...status,
    containerStatuses: keep("containerStatuses"),
    initContainerStatuses: keep("initContainerStatuses"),
  };
}

function annotationsOf({ report, address }: TrackedPod): Record<string, string> {
  return {
    ...(report?.jobId !== undefined && { [JOB_ID_ANNOTATION]: report.jobId }),
    ...(address && { [CLUSTER_NETWORK_ANNOTATION]: "true" }),
  };
}

async function writeStatus(api: ApiClient, tracked: TrackedPod, pod: Pod): Promise<Pod | undefined> {
  const { status, written } = tracked;
  if (status === undefined || isTerminal(pod.status)) return undefined;
  // The server may store less than we sent. Asking again would not change that.
  if (written?.status === status && written.version === pod.metadata.resourceVersion) return undefined;
  const write = async (wanted: PodStatus): Promise<Pod> => {
    const refused = tracked.refusesEphemeral && { ephemeralContainerStatuses: refusedEphemeralContainers(pod) };
    const patch = statusPatch(pod, { ...wanted, ...refused }, annotationsOf(tracked));
    if (patch) tracked.patchedAtMs = Date.now();
    return patch ? slim(await api.patch<Pod>(`${pathOf(pod)}/status`, "strategic", patch)) : pod;
  };
  try {
    const updated = await write(status).catch((error: unknown) => {
      if (!hasStatus(error, 422) || !error.message.includes("may not be transitioned")) throw error;
      return write(withRefusedRestartsLeftOut(pod, status, error.message));
    });
    tracked.written = { status, version: updated.metadata.resourceVersion };
    return updated;
  } catch (error) {
    // The pod was deleted, or replaced by a namesake. The watch will say so.
    if (hasStatus(error, 404) || (hasStatus(error, 409, 422) && error.message.includes("metadata.uid")))
      return undefined;
    throw error;
  }
}

/** How long a status should wait, so that a pod whose containers come and go quickly costs the API server few writes. */
export function publishDelayMs(tracked: TrackedPod, nowMs: number): number {
  const sinceMs = nowMs - tracked.patchedAtMs;
  return tracked.ended || sinceMs < 0 ? 0 : Math.max(LEAST_INTERVAL_MS - sinceMs, 0);
}

/** Writes the pod's latest status, and completes its deletion once the API server shows that it has ended. */
export async function publish(api: ApiClient, tracked: TrackedPod, onUpdated: (pod: Pod) => void): Promise<void> {
  if (tracked.gone || tracked.pod === undefined) return;
  const updated = await writeStatus(api, tracked, tracked.pod);
  if (updated) onUpdated(updated);
  const { pod } = tracked;
  // With a grace period of 0, only finalizers hold it.
  if (!pod.metadata.deletionGracePeriodSeconds || !isTerminal(pod.status) || (tracked.accepted && !tracked.ended))
    return;
  const options = { gracePeriodSeconds: 0, preconditions: { uid: tracked.uid } };
  await api.delete(pathOf(pod), options).catch(ignoring(404, 409));
}
