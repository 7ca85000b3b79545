import { type Preview, type Provider, SetupError } from "@podferry/core";
import { jobPod } from "@podferry/manifest/job";
import type { RunRecord, Workload } from "./record.ts";
import { sharedInputOf } from "./workload-sync.ts";

export async function requireReachable(provider: Provider): Promise<void> {
  const health = await provider.health();
  if (!health.reachable)
    throw new SetupError(`the backend is unreachable: ${health.cause}`, "podferry doctor checks it step by step");
}

/** What the backend would do with the first pod of each. */
export function previewAll(provider: Provider, workloads: readonly Workload[]): Promise<(Preview | undefined)[]> {
  return Promise.all(
    workloads.map((workload) => {
      const { job, pod } = workload;
      const first = job ? jobPod(job, pod, job.spec.completionMode === "Indexed" ? 0 : undefined) : pod;
      return provider.preview?.({ ...sharedInputOf(workload), pod: first });
    }),
  );
}

export function refusalOf(previews: readonly (Preview | undefined)[]): RunRecord["failure"] {
  const refusals = previews.flatMap((preview, workload) => preview?.refusals.map((it) => ({ ...it, workload })) ?? []);
  const message = refusals.map(({ field, message }) => `${field}: ${message}`).join("; ");
  return refusals.length > 0 ? { refusals, message } : undefined;
}
