import type { ConfigMap, Finding, Pod, Secret } from "@podferry/core";
import { isAutomaticTokenVolume } from "@podferry/core/spec";
import { type Checked, checkConfigMap, checkPod, checkSecret } from "./check.ts";
import { withoutHistory, withoutVolume } from "./exported-pod.ts";
import { parseFieldPath, quote } from "./field.ts";
import { describePlace, InputError, type InputProblem } from "./input-error.ts";
import { nearest } from "./nearest.ts";
import { objectsIn, type SourceObject } from "./objects.ts";
import { podOfWorkload, WORKLOADS } from "./workloads.ts";
import { parseDocuments, type SourceDocument } from "./yaml/documents.ts";

export interface PodFiles {
  readonly pod: Pod;
  readonly configMaps: readonly ConfigMap[];
  readonly secrets: readonly Secret[];
  /** What was read in another way than the user may expect. */
  readonly notes: readonly InputProblem[];
  /** Places a finding about the pod in its file. */
  locate(finding: Finding): InputProblem;
}

const API_VERSIONS = new Map([
  ...["Pod", "ConfigMap", "Secret"].map((kind): [string, string] => [kind, "v1"]),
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

function choosePod(objects: readonly SourceObject[], files: string, notes: InputProblem[]): SourceDocument {
  const [first, second] = objects.filter(({ kind }) => kind === "Pod" || WORKLOADS.has(kind));
  if (first === undefined) {
    const fix = "add an object of kind Pod, or a workload such as a Job or a Deployment";
    throw new InputError({ at: { file: files, line: 1 }, problem: "there is no pod here", fix });
  }
  if (second !== undefined) {
    const problem = `a second pod; the first is at ${describePlace(first.locate([]))}`;
    throw new InputError({ at: second.locate([]), problem, fix: "run one pod at a time" });
  }
  const workload = WORKLOADS.get(first.kind);
  if (workload === undefined) return first;
  const problem = `running this ${first.kind}'s pod template once, without replicas, retries or a schedule`;
  notes.push({ at: first.locate([]), problem });
  return podOfWorkload(first, workload.template);
}

/** An object without a namespace joins the pod's. Of two with one name the later counts, as with `kubectl apply`. */
function collect<Value extends ConfigMap | Secret>(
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

/** Finds the one pod in some files, with its ConfigMaps and Secrets. Throws `InputError`. */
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
  const source = choosePod(objects, files.map(({ name }) => name).join(", "), notes);
  let pod = valid(source, checkPod);
  for (const [index, { name, projected }] of pod.spec.volumes?.entries() ?? []) {
    if (projected === undefined || !isAutomaticTokenVolume(name)) continue;
    const problem = "leaving out the service account's token, since there is no cluster";
    notes.push({ at: source.locate(["spec", "volumes", index]), problem });
    pod = withoutVolume(pod, name);
  }
  const ofKind = (wanted: string): SourceObject[] => objects.filter(({ kind }) => kind === wanted);
  return {
    pod,
    configMaps: collect(ofKind("ConfigMap"), checkConfigMap, pod.metadata.namespace, notes),
    secrets: collect(ofKind("Secret"), checkSecret, pod.metadata.namespace, notes),
    notes,
    locate: ({ field, message }) => ({ at: source.locate(parseFieldPath(field)), problem: message }),
  };
}
