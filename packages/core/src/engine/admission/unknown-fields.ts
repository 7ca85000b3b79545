import { isRecord } from "@podferry/system/json";
import { MODELS } from "../spec/models.ts";
import type { FieldFinder } from "./findings.ts";

function unknownIn(value: unknown, type: string, field: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => unknownIn(item, type, `${field}[${index}]`));
  const model = MODELS[type.replace(/^!?(\[\])?/, "")];
  if (!model || !isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, given]) => {
    if (Object.hasOwn(model, key)) return unknownIn(given, model[key] ?? "", `${field}.${key}`);
    return given === undefined || given === null ? [] : [`${field}.${key}`];
  });
}

/** Those of a newer cluster. */
export const unknownFields: FieldFinder = (pod) => unknownIn(pod.spec, "V1PodSpec", "spec");
