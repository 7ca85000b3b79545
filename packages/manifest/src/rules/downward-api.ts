import { parseQuantity } from "@podferry/core/spec";
import type { Field } from "../field.ts";
import { qualifiedName } from "./formats.ts";

interface Selectors {
  readonly fieldRef?: { readonly apiVersion?: string; readonly fieldPath: string };
  readonly resourceFieldRef?: { readonly containerName?: string; readonly resource: string; readonly divisor?: string };
}

const IDENTITY = ["metadata.name", "metadata.namespace", "metadata.uid"];
const ADDRESSES = ["status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs"];
const FIELD_PATHS = {
  env: [...IDENTITY, "spec.nodeName", "spec.serviceAccountName", ...ADDRESSES],
  volume: [...IDENTITY, "metadata.labels", "metadata.annotations"],
};
const RESOURCES = ["limits", "requests"].flatMap((side) =>
  ["cpu", "memory", "ephemeral-storage"].map((name) => `${side}.${name}`),
);

const CPU_DIVISORS = ["1m", "1"];
const BYTE_DIVISORS = ["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];

export function checkDownwardApi({ fieldRef, resourceFieldRef }: Selectors, use: "env" | "volume", field: Field): void {
  if (fieldRef) {
    field.at("fieldRef", "apiVersion").oneOf(fieldRef.apiVersion, ["v1"]);
    const path = field.at("fieldRef", "fieldPath");
    const [, map, key] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(fieldRef.fieldPath) ?? [];
    if (key === undefined) path.oneOf(fieldRef.fieldPath, FIELD_PATHS[use]);
    else path.optional(map === "annotations" ? key.toLowerCase() : key, qualifiedName);
  }
  if (resourceFieldRef) {
    const { containerName, resource, divisor = "0" } = resourceFieldRef;
    const divisors = resource.endsWith(".cpu") ? CPU_DIVISORS : BYTE_DIVISORS;
    // The API server writes an absent divisor as 0.
    if (!["0", ...divisors].map(parseQuantity).includes(parseQuantity(divisor))) {
      field.at("resourceFieldRef", "divisor").oneOf(divisor, divisors);
    }
    if (use === "volume") field.at("resourceFieldRef", "containerName").required(containerName);
    if (!/^(limits|requests)\.hugepages-/.test(resource)) {
      field.at("resourceFieldRef", "resource").oneOf(resource, RESOURCES);
    }
  }
}
