import type { ConfigMap, JobSpec, Pod, Secret, Service } from "@podferry/core";
import { type CheckOptions, decode } from "./decode.ts";
import { applyPodDefaults, type PodDraft } from "./defaults.ts";
import { type Fault, Field } from "./field.ts";
import { checkJob, type Job } from "./job/check-job.ts";
import { checkDataSize, checkEntries } from "./rules/data.ts";
import { checkMetadata } from "./rules/metadata.ts";
import { checkPodSpec } from "./rules/pod.ts";

export type Checked<Value> =
  | { readonly outcome: "valid"; readonly value: Value }
  | { readonly outcome: "invalid"; readonly faults: readonly Fault[] };

/** The rules run only once the types are right. */
function check<Decoded, Value>(
  given: unknown,
  model: string,
  options: CheckOptions,
  complete: (decoded: Decoded, root: Field) => Value,
): Checked<Value> {
  const root = new Field();
  const decoded = decode(given, model, root, options) as Decoded;
  if (root.faults.length === 0) {
    const value = complete(decoded, root);
    if (root.faults.length === 0) return { outcome: "valid", value };
  }
  return { outcome: "invalid", faults: root.faults };
}

/** Does to untrusted JSON what the API server does: decodes it, applies the defaults and validates it. */
export function checkPod(given: unknown, options: CheckOptions = {}): Checked<Pod> {
  return check(given, "V1Pod", options, (draft: Partial<PodDraft>, root) => {
    const pod = applyPodDefaults({ ...draft, spec: draft.spec ?? { containers: [] } });
    checkMetadata(pod.metadata, root.at("metadata"));
    checkPodSpec(pod.spec, root.at("spec"));
    return pod;
  });
}

export function checkConfigMap(given: unknown, options: CheckOptions = {}): Checked<ConfigMap> {
  return check(given, "V1ConfigMap", options, (configMap: ConfigMap, root) => {
    const { metadata = {}, data = {}, binaryData = {} } = configMap;
    checkMetadata(metadata, root.at("metadata"));
    const bytes =
      checkEntries(data, "utf8", root.at("data")) + checkEntries(binaryData, "base64", root.at("binaryData"));
    checkDataSize(bytes, root.at("data"));
    for (const key of Object.keys(binaryData)) {
      if (Object.hasOwn(data, key)) root.at("binaryData", key).fail("is also a key of data");
    }
    return configMap;
  });
}

/** The result has its `stringData` folded into `data`. */
export function checkSecret(given: unknown, options: CheckOptions = {}): Checked<Secret> {
  return check(given, "V1Secret", options, ({ stringData = {}, ...secret }: Secret, root) => {
    checkMetadata(secret.metadata ?? {}, root.at("metadata"));
    const bytes =
      checkEntries(secret.data, "base64", root.at("data")) + checkEntries(stringData, "utf8", root.at("stringData"));
    checkDataSize(bytes, root.at("data"));
    const encoded = Object.entries(stringData).map(([key, text]) => [key, Buffer.from(text).toString("base64")]);
    return { type: "Opaque", ...secret, data: { ...secret.data, ...Object.fromEntries(encoded) } };
  });
}

export function checkService(given: unknown): Checked<Service> {
  return check(given, "V1Service", {}, ({ metadata = {}, spec = {} }: Partial<Service>, root) => {
    checkMetadata(metadata, root.at("metadata"));
    return { metadata, spec };
  });
}

/** `given` is a Job's `spec`, and `pod` is made from its template. */
export function checkJobSpec(given: object, pod: Pod): Checked<Job> {
  return check({ ...given, template: {} }, "V1JobSpec", {}, (spec: JobSpec, root) => checkJob(spec, pod, root));
}
