import { isRecord } from "@podferry/system/json";
import type { FieldPath } from "./field.ts";
import { InputError } from "./input-error.ts";
import { recordAt, type SourceObject } from "./objects.ts";
import type { SourceDocument } from "./yaml/documents.ts";

const TEMPLATE = ["spec", "template"];

export const WORKLOADS: ReadonlyMap<string, { readonly apiVersion: string; readonly template: readonly string[] }> =
  new Map([
    ["Job", { apiVersion: "batch/v1", template: TEMPLATE }],
    ["CronJob", { apiVersion: "batch/v1", template: ["spec", "jobTemplate", ...TEMPLATE] }],
    ["Deployment", { apiVersion: "apps/v1", template: TEMPLATE }],
    ["StatefulSet", { apiVersion: "apps/v1", template: TEMPLATE }],
    ["DaemonSet", { apiVersion: "apps/v1", template: TEMPLATE }],
    ["ReplicaSet", { apiVersion: "apps/v1", template: TEMPLATE }],
    ["ReplicationController", { apiVersion: "v1", template: TEMPLATE }],
    ["PodTemplate", { apiVersion: "v1", template: ["template"] }],
  ]);

type Json = Readonly<Record<string, unknown>>;

export const MAX_PODS = 1000;

export interface Workload {
  readonly name: string;
  /** The pods that its controller would make, or for a Job its template. */
  readonly pods: readonly SourceDocument[];
  /** A Job's `spec`. */
  readonly job?: SourceDocument & { readonly value: Json };
}

/** A claim template takes the place of a volume of its name. A value of the wrong type is left for validation to report. */
function asReplica(metadata: Json, spec: Json, name: string, set: Json): Json {
  const claims = [set.volumeClaimTemplates ?? []].flat().map((template) => {
    const claim = recordAt(template, "metadata").name;
    return { name: claim, persistentVolumeClaim: { claimName: `${claim}-${name}` } };
  });
  const given = spec.volumes ?? [];
  const claimFor = (volume: unknown): unknown => claims.find((claim) => claim.name === recordAt(volume).name);
  const volumes = Array.isArray(given)
    ? [...new Set([...given.map((volume) => claimFor(volume) ?? volume), ...claims])]
    : given;
  return {
    metadata: { ...metadata, name },
    spec: { ...spec, volumes, hostname: name, subdomain: set.serviceName || spec.subdomain },
  };
}

function replicasOf({ kind, locate }: SourceObject, { replicas, podManagementPolicy }: Json): number {
  const count = replicas ?? 1;
  if (typeof count !== "number" || !Number.isInteger(count) || count < 0 || count > MAX_PODS)
    throw new InputError({ at: locate(["spec", "replicas"]), problem: `must be a whole number from 0 to ${MAX_PODS}` });
  if (kind !== "StatefulSet" || count <= 1 || podManagementPolicy === "Parallel") return count;
  const problem = "would start one after another, and podferry run starts all pods at once";
  throw new InputError({
    at: locate(["spec", "replicas"]),
    problem,
    fix: "set podManagementPolicy: Parallel, or replicas: 1",
  });
}

export function readWorkload(workload: SourceObject, templatePath: readonly string[]): Workload {
  const template = recordAt(workload.value, ...templatePath);
  const locate: SourceDocument["locate"] = (path) => {
    const isIdentity = path[0] === "metadata" && (path[1] === "name" || path[1] === "namespace");
    return workload.locate(isIdentity ? path : [...templatePath, ...path]);
  };
  const { spec } = template;
  if (!isRecord(spec)) throw new InputError({ at: locate(["spec"]), problem: "is required, as a mapping" });
  const { name: ownName, generateName, namespace } = recordAt(workload.value, "metadata");
  const name = ownName ?? (typeof generateName === "string" ? generateName.replace(/-$/, "") : undefined);
  if (typeof name !== "string")
    throw new InputError({ at: locate(["metadata", "name"]), problem: "is required, as a string" });

  const metadata = { ...recordAt(template, "metadata"), name: undefined, generateName: `${name}-`, namespace };
  const ownerPath = templatePath.slice(0, -1);
  const owner = recordAt(workload.value, ...ownerPath);
  if (!workload.kind.endsWith("Job")) {
    const first = Number(recordAt(owner, "ordinals").start ?? 0);
    const replica = (_: unknown, index: number): SourceDocument => {
      const own =
        workload.kind === "StatefulSet" ? asReplica(metadata, spec, `${name}-${first + index}`, owner) : { metadata };
      return { value: { ...template, ...own }, locate };
    };
    return { name, pods: Array.from({ length: replicasOf(workload, owner) }, replica) };
  }
  if ((spec.restartPolicy ?? "Always") === "Always") {
    const problem = `a ${workload.kind}'s pod must be able to end`;
    throw new InputError({ at: locate(["spec", "restartPolicy"]), problem, fix: "set it to Never or OnFailure" });
  }
  const job = { value: owner, locate: (path: FieldPath) => workload.locate([...ownerPath, ...path]) };
  return { name, pods: [{ value: { ...template, metadata }, locate }], job };
}
