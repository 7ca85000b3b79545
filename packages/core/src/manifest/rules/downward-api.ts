import type { Field } from "../field.ts";
import { qualifiedName } from "./formats.ts";

interface Selectors {
  readonly fieldRef?: { readonly apiVersion?: string; readonly fieldPath: string };
  readonly resourceFieldRef?: { readonly containerName?: string; readonly resource: string };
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

export function checkDownwardApi({ fieldRef, resourceFieldRef }: Selectors, use: "env" | "volume", field: Field): void {
  if (fieldRef) {
    field.at("fieldRef", "apiVersion").oneOf(fieldRef.apiVersion, ["v1"]);
    const path = field.at("fieldRef", "fieldPath");
    const [, map, key] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(fieldRef.fieldPath) ?? [];
    if (key === undefined) path.oneOf(fieldRef.fieldPath, FIELD_PATHS[use]);
    else path.optional(map === "annotations" ? key.toLowerCase() : key, qualifiedName);
  }
  if (resourceFieldRef) {
    const { containerName, resource } = resourceFieldRef;
    if (use === "volume") field.at("resourceFieldRef", "containerName").required(containerName);
    if (!/^(limits|requests)\.hugepages-/.test(resource)) {
      field.at("resourceFieldRef", "resource").oneOf(resource, RESOURCES);
    }
  }
}
