import { isRecord } from "@podferry/system/json";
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

const INDEX_ANNOTATION = "batch.kubernetes.io/job-completion-index";

/** A value of the wrong type is left as it is, for validation to report. */
function extended(list: unknown, added: readonly unknown[]): unknown {
  const given = list ?? [];
  return Array.isArray(given) ? [...given, ...added] : list;
}

function merged(map: unknown, added: Json): unknown {
  const given = map ?? {};
  return isRecord(given) ? { ...added, ...given } : map;
}

function withFirstIndex(containers: unknown): unknown {
  if (!Array.isArray(containers)) return containers;
  const variable = { name: "JOB_COMPLETION_INDEX", value: "0" };
  return containers.map((container) =>
    isRecord(container) ? { ...container, env: extended(container.env, [variable]) } : container,
  );
}

function asJobPod(metadata: Json, spec: Json, name: string, job: Json): Json {
  const labels = merged(metadata.labels, { "job-name": name, "batch.kubernetes.io/job-name": name });
  const activeDeadlineSeconds = spec.activeDeadlineSeconds ?? job.activeDeadlineSeconds;
  if (job.completionMode !== "Indexed")
    return { metadata: { ...metadata, labels }, spec: { ...spec, activeDeadlineSeconds } };
  return {
    metadata: { ...metadata, labels, annotations: merged(metadata.annotations, { [INDEX_ANNOTATION]: "0" }) },
    spec: {
      ...spec,
      activeDeadlineSeconds,
      initContainers: withFirstIndex(spec.initContainers),
      containers: withFirstIndex(spec.containers),
    },
  };
}

function asFirstReplica(metadata: Json, spec: Json, name: string, set: Json): Json {
  const claims = [set.volumeClaimTemplates ?? []].flat().map((template) => {
    const claim = recordAt(template, "metadata").name;
    return { name: claim, persistentVolumeClaim: { claimName: `${claim}-${name}-0` } };
  });
  return { metadata: { ...metadata, name: `${name}-0` }, spec: { ...spec, volumes: extended(spec.volumes, claims) } };
}

/** The first pod that the workload's controller would make. */
export function podOfWorkload(workload: SourceObject, templatePath: readonly string[]): SourceDocument {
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
  const owner = recordAt(workload.value, ...templatePath.slice(0, -1));
  if (workload.kind === "StatefulSet")
    return { value: { ...template, ...asFirstReplica(metadata, spec, name, owner) }, locate };
  if (!workload.kind.endsWith("Job")) return { value: { ...template, metadata }, locate };
  if ((spec.restartPolicy ?? "Always") === "Always") {
    const problem = `a ${workload.kind}'s pod must be able to end`;
    throw new InputError({ at: locate(["spec", "restartPolicy"]), problem, fix: "set it to Never or OnFailure" });
  }
  return { value: { ...template, ...asJobPod(metadata, spec, name, owner) }, locate };
}
