import type { Container, PodInput } from "../../contracts/index.ts";
import { ConfigError } from "./config-error.ts";
import { fieldValue, type Placement, resourceValue } from "./downward.ts";
import { expand } from "./expand.ts";
import { dataOf, keyOf } from "./objects.ts";

type ValueSource = NonNullable<NonNullable<Container["env"]>[number]["valueFrom"]>;

function sourcedValue(
  input: PodInput,
  container: Container,
  source: ValueSource,
  placement: Placement,
): string | undefined {
  if (source.fieldRef) return fieldValue(input.pod, source.fieldRef.fieldPath, placement);
  if (source.resourceFieldRef) return resourceValue(input.pod, container, source.resourceFieldRef, placement);
  if (source.configMapKeyRef) return keyOf(input, "ConfigMap", source.configMapKeyRef);
  return source.secretKeyRef ? keyOf(input, "Secret", source.secretKeyRef) : "";
}

/** Weakest first: service variables, `envFrom`, `env`. */
export function environmentOf(input: PodInput, container: Container, placement: Placement): Map<string, string> {
  const env = new Map(Object.entries(input.serviceEnv ?? {}));
  for (const { prefix = "", configMapRef, secretRef } of container.envFrom ?? []) {
    const data = configMapRef
      ? dataOf(input, "ConfigMap", configMapRef, "env")
      : secretRef && dataOf(input, "Secret", secretRef, "env");
    for (const [key, value] of data ?? []) env.set(prefix + key, value.toString());
  }
  for (const { name, value, valueFrom } of container.env ?? []) {
    const resolved =
      valueFrom && !value
        ? sourcedValue(input, container, valueFrom, placement)
        : expand(value ?? "", (known) => env.get(known));
    if (resolved !== undefined) env.set(name, resolved);
  }
  for (const [name, value] of env) {
    if (name === "" || /[=\0]/.test(name))
      throw new ConfigError(`${JSON.stringify(name)} cannot be the name of an environment variable`);
    if (value.includes("\0"))
      throw new ConfigError(`environment variable ${name} holds a NUL character; mount the value as a file`);
  }
  return env;
}

/** An exec probe sees only literal values: a `valueFrom` variable is empty there. */
export function probeCommand(container: Container, command: readonly string[]): string[] {
  const literals = new Map(container.env?.map(({ name, value }) => [name, value ?? ""]));
  return command.map((word) => expand(word, (name) => literals.get(name)));
}

export function expandSubPath(expression: string, env: ReadonlyMap<string, string>): string {
  const missing = new Set<string>();
  const path = expand(expression, (name) => {
    if (!env.get(name)) missing.add(name);
    return env.get(name);
  });
  if (missing.size > 0) throw new ConfigError(`missing value for ${[...missing].sort().join(", ")}`);
  return path;
}
