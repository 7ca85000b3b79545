/** Which of a job's GPUs each container gets. As in Kubernetes, no two that run together share one. */
import type { Container, Pod } from "@podferry/core";
import { GPU_RESOURCES } from "@podferry/core/admission";
import { containersOf, parseQuantity } from "@podferry/core/spec";

type Variables = Readonly<Record<string, string | undefined>>;

/** Each lists the job's GPUs, in the same order. */
const DEVICE_LISTS = [
  "CUDA_VISIBLE_DEVICES",
  "NVIDIA_VISIBLE_DEVICES",
  "ROCR_VISIBLE_DEVICES",
  "HIP_VISIBLE_DEVICES",
  "GPU_DEVICE_ORDINAL",
  "ZE_AFFINITY_MASK",
];
/** Unlike those, a login's own environment never has these. */
const GRANTS = ["SLURM_STEP_GPUS", "SLURM_JOB_GPUS", "_CONDOR_AssignedGPUs"];

function askedBy({ resources }: Container): number {
  const asked = { ...resources?.requests, ...resources?.limits };
  return GPU_RESOURCES.reduce((sum, name) => sum + parseQuantity(asked[name] ?? 0), 0);
}

const listOf = (value: string | undefined): string[] => value?.match(/[^,\s]+/g) ?? [];
const range = (from: number, count: number): number[] => Array.from({ length: count }, (_, index) => from + index);

/** Places in the job's list. What only a preset asked for goes to the first app container, and to init containers. */
export function placesOf(pod: Pod, container: Container, granted: number): number[] {
  const all = containersOf(pod);
  const isAskedFor = askedBy(container) > 0 || all.some((other) => askedBy(other.container) > 0);
  const index = all.findIndex((other) => other.container.name === container.name);
  if (!isAskedFor) {
    const getsAll = all[index]?.role === "init" || index === all.findIndex(({ role }) => role === "app");
    return getsAll ? range(0, granted) : [];
  }
  const earlier = all.slice(0, Math.max(index, 0)).filter(({ role }) => role !== "init");
  return range(
    earlier.reduce((sum, other) => sum + askedBy(other.container), 0),
    askedBy(container),
  );
}

/** The variables that name the container's GPUs, from the job's own. Nothing if it gets none. `share` is the pod's places. */
export function allotGpus(
  pod: Pod,
  container: Container,
  job: Variables,
  share?: readonly number[],
): Record<string, string> | undefined {
  const granted = GRANTS.map((name) => listOf(job[name])).find((ids) => ids.length > 0) ?? [];
  const within = placesOf(pod, container, (share ?? granted).length);
  const places = share ? within.flatMap((place) => share[place] ?? []) : within;
  if (places.length === 0) return undefined;
  // A value such as "all" or "none" names no device.
  const lists = DEVICE_LISTS.flatMap((name) =>
    /\d/.test(job[name] ?? "") ? [[name, listOf(job[name])] as const] : [],
  );
  // HTCondor sets no such variable unless the pool's config says so.
  const assigned = listOf(job._CONDOR_AssignedGPUs).map((id) => id.replace(/^(CUDA|OCL)/, ""));
  if (lists.length === 0)
    lists.push([
      "CUDA_VISIBLE_DEVICES",
      assigned.length > 0 ? assigned : range(0, Math.max(...places) + 1).map(String),
    ]);
  const variables = lists.map(([name, ids]) => {
    if (places.some((place) => place >= ids.length))
      throw new Error(`the job was given too few GPUs for this container: ${name} is ${ids.join(",")}`);
    // HIP counts within the GPUs that ROCr has left visible.
    const isRelative = job.ROCR_VISIBLE_DEVICES && /^(HIP|GPU)_/.test(name);
    return [name, places.map((place, index) => (isRelative ? index : ids[place])).join(",")];
  });
  return {
    ...Object.fromEntries(variables),
    ...(job.CUDA_DEVICE_ORDER && { CUDA_DEVICE_ORDER: job.CUDA_DEVICE_ORDER }),
  };
}
