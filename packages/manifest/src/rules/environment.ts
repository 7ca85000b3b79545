import type { Container } from "@podferry/core";
import type { Field } from "../field.ts";
import { checkDownwardApi } from "./downward-api.ts";
import { dataKey, dnsSubdomain, envName, projectedPath } from "./formats.ts";

export function checkEnvironment(container: Container, field: Field): void {
  field.at("env").each(container.env, ({ name, value, valueFrom }, variable) => {
    variable.at("name").required(name, envName);
    if (valueFrom === undefined) return;
    const source = variable.at("valueFrom");
    if (value) source.fail("cannot be used together with value", "keep one of them");
    source.exactlyOne(valueFrom, ["fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"]);
    checkDownwardApi(valueFrom, "env", source);
    source.at("fileKeyRef", "path").optional(valueFrom.fileKeyRef?.path, projectedPath);
    for (const kind of ["configMapKeyRef", "secretKeyRef"] as const) {
      const reference = valueFrom[kind];
      if (reference === undefined) continue;
      source.at(kind, "name").required(reference.name, dnsSubdomain);
      source.at(kind, "key").required(reference.key, dataKey);
    }
  });
  field.at("envFrom").each(container.envFrom, (from, source) => {
    source.at("prefix").optional(from.prefix, envName);
    source.exactlyOne(from, ["configMapRef", "secretRef"]);
    for (const kind of ["configMapRef", "secretRef"] as const) {
      if (from[kind]) source.at(kind, "name").required(from[kind].name, dnsSubdomain);
    }
  });
}
