import type { Pod } from "@podferry/core";
import { peakOf, podMemoryAllowance } from "@podferry/core/spec";

/** The runner holds about 60 MiB at rest, and up to 106 MiB while it copies logs. */
const RUNNER_MIB = 128;
/** For a container's shim, launcher and probes. */
const PER_CONTAINER_MIB = 16;
/** For a layer's FUSE server. */
const PER_LAYER_MIB = 8;
/** For the bytes in flight between a pod and the cluster. */
const CLUSTER_NETWORK_MIB = 128;
const LEAST_MIB = 256;

/** What a job spends memory on that the pod's spec does not show. */
export interface Extras {
  readonly mountedLayers?: number;
  readonly isOnClusterNetwork?: boolean;
}

/** A scheduler kills a job at what it asked for, so that must cover the containers' limits and all that we add. */
export function jobMemoryMiB(
  pod: Pod,
  presetMiB: number | undefined,
  overheadMiB: number | undefined,
  { mountedLayers = 0, isOnClusterNetwork }: Extras,
): number | undefined {
  const podMiB = Math.ceil(podMemoryAllowance(pod) / 2 ** 20);
  // A preset's figure may be all that its nodes have, so it grows only by an overhead that the config states.
  if (podMiB === 0) return presetMiB && Math.max(presetMiB + (overheadMiB ?? 0), LEAST_MIB);
  const network = isOnClusterNetwork ? CLUSTER_NETWORK_MIB : 0;
  const share = RUNNER_MIB + network + peakOf(pod, () => PER_CONTAINER_MIB) + mountedLayers * PER_LAYER_MIB;
  return Math.max(podMiB + (overheadMiB ?? share), LEAST_MIB);
}

/** A pool's figure is what its pods share. Each CPU may have a pod of a few containers. */
export function poolMemoryMiB(
  { cpus, memoryMiB }: { cpus: number; memoryMiB: number },
  overheadMiB: number | undefined,
): number {
  return memoryMiB + (overheadMiB ?? RUNNER_MIB + CLUSTER_NETWORK_MIB + cpus * 3 * PER_CONTAINER_MIB);
}
