import { randomUUID } from "node:crypto";
import type { ConfigMap, Finding, Pod, Secret, Service } from "@podferry/core";
import { isAutomaticTokenVolume } from "@podferry/core/spec";
import { type Checked, checkConfigMap, checkJobSpec, checkPod, checkSecret, checkService } from "./check.ts";
import { withoutHistory, withoutVolume } from "./exported-pod.ts";
import { parseFieldPath, quote } from "./field.ts";
import { describePlace, InputError, type InputProblem } from "./input-error.ts";
import type { NamedJob } from "./job/job-pod.ts";
import { nearest } from "./nearest.ts";
import { objectsIn, recordAt, type SourceObject } from "./objects.ts";
import { MAX_PODS, readWorkload, WORKLOADS } from "./workloads.ts";
import { parseDocuments, type SourceDocument } from "./yaml/documents.ts";

export interface FilePod {
  readonly pod: Pod;
  /** With this, `pod` only stands for those that the Job makes from it. */
  readonly job?: NamedJob;
  /** The name of the Deployment or the like that it is a replica of. */
  readonly owner?: string;
  /** Places a finding about the pod in its file. */
  locate(finding: Finding): InputProblem;
}

export interface PodFiles {
  /** At least one, and all in one namespace. */
  readonly pods: readonly FilePod[];
  readonly configMaps: readonly ConfigMap[];
  readonly secrets: readonly Secret[];
  readonly services: readonly Service[];
  /** The PersistentVolumeClaims that the files define, and those of StatefulSets' templates. */
  readonly claims: readonly string[];
  /** What was read in another way than the user may expect. */
  readonly notes: readonly InputProblem[];
}

const API_VERSIONS = new Map([
  ...["Pod", "ConfigMap", "Secret", "Service", "PersistentVolumeClaim"].map((kind): [string, string] => [kind, "v1"]),
  ...[...WORKLOADS].map(([kind, { apiVersion }]): [string, string] => [kind, apiVersion]),
]);

/** Whether podferry reads this kind. Another API group may have a kind of the same name, which it does not. */
function isKnown({ apiVersion, kind, locate }: SourceObject): boolean {
  if (apiVersion.includes(".")) return false;
  const expected = API_VERSIONS.get(kind);
  const guess = expected === undefined ? nearest(kind, [...API_VERSIONS.keys()]) : undefined;
  if (guess !== undefined && Math.abs(guess.length - kind.length) < 2) {
    throw new InputError({
      at: locate(["kind"]),
      problem: `unknown kind ${quote(kind)}`,
      fix: `did you mean ${guess}?`,
    });
  }
  if (expected === undefined || expected === apiVersion) return expected !== undefined;
  const problem = `${quote(apiVersion)} has no kind ${kind}`;
  throw new InputError({ at: locate(["apiVersion"]), problem, fix: `write ${expected}` });
}

function valid<Value>(document: SourceDocument, check: (given: unknown) => Checked<Value>): Value {
  const result = check(withoutHistory(document.value));
  if (result.outcome === "valid") return result.value;
  throw new InputError(
    ...result.faults.map(({ path, message, fix }) => ({ at: document.locate(path), problem: message, fix })),
  );
}

function podOf(source: SourceDocument, notes: InputProblem[]): FilePod {
  let pod = valid(source, checkPod);
  if (pod.spec.ephemeralContainers?.length) {
    const problem = "can only be added to a pod that runs in a cluster";
    throw new InputError({ at: source.locate(["spec", "ephemeralContainers"]), problem, fix: "remove them" });
  }
  for (const [index, { name, projected }] of pod.spec.volumes?.entries() ?? []) {
    if (projected === undefined || !isAutomaticTokenVolume(name)) continue;
    const problem = "leaving out the service account's token, since there is no cluster";
    notes.push({ at: source.locate(["spec", "volumes", index]), problem });
    pod = withoutVolume(pod, name);
  }
  return { pod, locate: ({ field, message }) => ({ at: source.locate(parseFieldPath(field)), problem: message }) };
}

function podsOf(object: SourceObject, notes: InputProblem[]): FilePod[] {
  const template = WORKLOADS.get(object.kind)?.template;
  if (!template) return [podOf(object, notes)];
  const { name, pods, job } = readWorkload(object, template);
  if (object.kind === "CronJob") notes.push({ at: object.locate([]), problem: "running this CronJob's Job once, now" });
  return pods.map((source, index) => {
    const found = podOf(source, index === 0 ? notes : []);
    const spec = job && valid(job, () => checkJobSpec(job.value, found.pod));
    return spec ? { ...found, job: { name, uid: randomUUID(), spec } } : { ...found, owner: name };
  });
}

function podsIn(objects: readonly SourceObject[], files: string, notes: InputProblem[]): [FilePod, ...FilePod[]] {
  const all: FilePod[] = [];
  for (const object of objects.filter(({ kind }) => kind === "Pod" || WORKLOADS.has(kind))) {
    if (all.push(...podsOf(object, notes)) > MAX_PODS)
      throw new InputError({ at: object.locate([]), problem: `a run takes at most ${MAX_PODS} pods, or Jobs` });
  }
  const [first, ...rest] = all;
  if (first === undefined) {
    const fix = "add an object of kind Pod, or a workload such as a Job or a Deployment";
    throw new InputError({ at: { file: files, line: 1 }, problem: "there is no pod here", fix });
  }
  const placeOf = ({ locate }: FilePod): string => describePlace(locate({ field: "metadata.name", message: "" }).at);
  const named = new Map([[first.pod.metadata.name, first]]);
  for (const each of rest) {
    const { name, namespace } = each.pod.metadata;
    const namesake = named.get(name);
    if (namesake)
      throw new InputError(
        each.locate({ field: "metadata.name", message: `is also the name of the pod at ${placeOf(namesake)}` }),
      );
    if (namespace !== first.pod.metadata.namespace) {
      const problem = each.locate({
        field: "metadata.namespace",
        message: `differs from that of the pod at ${placeOf(first)}`,
      });
      throw new InputError({ ...problem, fix: "give all pods of a run one namespace" });
    }
    named.set(name, each);
  }
  return [first, ...rest];
}

/** Without a selector, only a cluster knows where a Service leads. */
function leadsToPods(object: SourceObject, notes: InputProblem[]): boolean {
  const leads = Object.keys(recordAt(object.value, "spec", "selector")).length > 0;
  if (!leads) notes.push({ at: object.locate([]), problem: "ignoring this Service, which has no selector" });
  return leads;
}

/** An object without a namespace joins the pod's. Of two with one name the later counts, as with `kubectl apply`. */
function collect<Value extends ConfigMap | Secret | Service>(
  objects: readonly SourceObject[],
  check: (given: unknown) => Checked<Value>,
  namespace: string,
  notes: InputProblem[],
): readonly Value[] {
  const byName = new Map<string | undefined, Value>();
  for (const object of objects) {
    const value = valid(object, check);
    const metadata = { namespace, ...value.metadata };
    if (metadata.namespace !== namespace) {
      const problem = `ignored, because the pod is in the namespace ${namespace}`;
      notes.push({ at: object.locate(["metadata", "namespace"]), problem });
      continue;
    }
    if (byName.has(metadata.name)) {
      notes.push({
        at: object.locate(["metadata", "name"]),
        problem: `replaces an earlier ${object.kind} of this name`,
      });
    }
    byName.set(metadata.name, { ...value, metadata });
  }
  return [...byName.values()];
}

function claimsIn(objects: readonly SourceObject[], pods: readonly FilePod[]): string[] {
  const nameOf = (value: unknown): string => String(recordAt(value, "metadata").name);
  const defined = objects.flatMap(({ kind, value }) => {
    if (kind === "PersistentVolumeClaim") return nameOf(value);
    const templates = kind === "StatefulSet" ? [recordAt(value, "spec").volumeClaimTemplates ?? []].flat() : [];
    const replicas = pods.filter(({ owner }) => owner === nameOf(value));
    return templates.flatMap((template) => replicas.map(({ pod }) => `${nameOf(template)}-${pod.metadata.name}`));
  });
  const used = pods.flatMap(({ pod }) => pod.spec.volumes?.map((volume) => volume.persistentVolumeClaim?.claimName));
  return [...new Set(defined)].filter((name) => used.includes(name));
}

/** Finds the pods in some files, with their ConfigMaps, Secrets and Services. Throws `InputError`. */
export function readPodFiles(files: readonly { readonly name: string; readonly bytes: Uint8Array }[]): PodFiles {
  const notes: InputProblem[] = [];
  const objects: SourceObject[] = [];
  for (const { name, bytes } of files) {
    const { documents, duplicateKeys } = parseDocuments(bytes, name);
    notes.push(...duplicateKeys.map(({ at, problem }) => ({ at, problem: `${problem}; the last one counts` })));
    for (const object of documents.flatMap((document) => objectsIn(document))) {
      if (isKnown(object)) objects.push(object);
      else notes.push({ at: object.locate([]), problem: `ignoring this ${quote(object.kind)}` });
    }
  }
  const pods = podsIn(objects, files.map(({ name }) => name).join(", "), notes);
  const { namespace } = pods[0].pod.metadata;
  const ofKind = (wanted: string): SourceObject[] => objects.filter(({ kind }) => kind === wanted);
  return {
    pods,
    configMaps: collect(ofKind("ConfigMap"), checkConfigMap, namespace, notes),
    secrets: collect(ofKind("Secret"), checkSecret, namespace, notes),
    services: collect(
      ofKind("Service").filter((object) => leadsToPods(object, notes)),
      checkService,
      namespace,
      notes,
    ),
    claims: claimsIn(objects, pods),
    notes,
  };
}
