// A vendor's runtime, where it is the daemon's default, gives a container the GPUs that its environment names.
// CUDA images name them all.

const NVIDIA = "NVIDIA_VISIBLE_DEVICES";
/** AMD's, and the Swarm resource that NVIDIA's runtime can be configured to prefer. */
const REMOVED = ["AMD_VISIBLE_DEVICES", "DOCKER_RESOURCE_GPU"];

export function selectsGpus(name: string): boolean {
  return name === NVIDIA || REMOVED.includes(name) || name.startsWith("DOCKER_RESOURCE_");
}

/** Entries for Docker's `Env`, where a name without a value removes the image's variable. */
export function gpuVariables(ids: readonly string[]): string[] {
  // Left unset, it would mean "all" in an older CUDA image.
  return [`${NVIDIA}=${ids.join(",") || "void"}`, ...REMOVED];
}
