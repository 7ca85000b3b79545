import type { ObjectMeta } from "@podferry/core";
import type { Field } from "../field.ts";
import { dnsLabel, dnsSubdomain, labelValue, qualifiedName, uid } from "./formats.ts";

const MAX_ANNOTATION_BYTES = 256 * 1024;

export function checkMetadata(metadata: ObjectMeta, field: Field): void {
  field.at("name").required(metadata.name, dnsSubdomain);
  field.at("namespace").optional(metadata.namespace, dnsLabel);
  field.at("uid").optional(metadata.uid, uid);
  for (const [key, value] of Object.entries(metadata.labels ?? {})) {
    field.at("labels", key).optional(key, qualifiedName);
    field.at("labels", key).optional(value, labelValue);
  }
  let bytes = 0;
  for (const [key, value] of Object.entries(metadata.annotations ?? {})) {
    field.at("annotations", key).optional(key.toLowerCase(), qualifiedName);
    bytes += Buffer.byteLength(key + value);
  }
  if (bytes > MAX_ANNOTATION_BYTES) field.at("annotations").fail("must not exceed 256 KiB in all");
}
