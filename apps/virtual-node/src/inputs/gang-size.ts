import type { Pod } from "@podferry/core";
import { gangMarkOf } from "@podferry/core/spec";
import { ignoring } from "../api/api-error.ts";
import type { ApiClient } from "../api/client.ts";

const COLLECTIONS = {
  Job: ["batch/v1", "jobs"],
  JobSet: ["jobset.x-k8s.io/v1alpha2", "jobsets"],
  PodGroup: ["scheduling.x-k8s.io/v1alpha1", "podgroups"],
} as const;

interface JobSpec {
  readonly parallelism?: number;
  readonly completions?: number;
}

interface OwnerSpec extends JobSpec {
  readonly minMember?: number;
  readonly startupPolicy?: { readonly startupPolicyOrder?: string };
  readonly replicatedJobs?: readonly {
    readonly replicas?: number;
    readonly dependsOn?: readonly unknown[];
    readonly template?: { readonly spec?: JobSpec };
  }[];
}

const podsAtOnce = ({ parallelism = 1, completions = parallelism }: JobSpec = {}): number =>
  Math.min(parallelism, completions);

/** Nothing for a JobSet whose Jobs start one after another, since their pods never all wait at once. */
export function sizeIn(kind: keyof typeof COLLECTIONS, spec: OwnerSpec): number | undefined {
  if (kind === "Job") return podsAtOnce(spec);
  if (kind === "PodGroup") return spec.minMember;
  const { replicatedJobs = [], startupPolicy } = spec;
  const isInTurn =
    startupPolicy?.startupPolicyOrder === "InOrder" || replicatedJobs.some(({ dependsOn }) => dependsOn?.length);
  if (isInTurn && replicatedJobs.length > 1) return undefined;
  return replicatedJobs.reduce((sum, { replicas = 1, template }) => sum + replicas * podsAtOnce(template?.spec), 0);
}

/** Nothing if the pod says it itself, or the object that knows is missing or may not be read. */
export async function readGangSize(api: ApiClient, pod: Pod): Promise<number | undefined> {
  const { owner, size } = gangMarkOf(pod) ?? {};
  if (!owner || size !== undefined) return undefined;
  const [version, resource] = COLLECTIONS[owner.kind];
  const path = `/apis/${version}/namespaces/${encodeURIComponent(pod.metadata.namespace)}/${resource}/${encodeURIComponent(owner.name)}`;
  const found = await api.get<{ readonly spec?: OwnerSpec }>(path).catch(ignoring(403, 404));
  return (found?.spec && sizeIn(owner.kind, found.spec)) || undefined;
}
