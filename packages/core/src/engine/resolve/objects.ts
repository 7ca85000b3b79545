import type { PodInput } from "../../contracts/index.ts";
import { ConfigError } from "./config-error.ts";

export type ObjectKind = "ConfigMap" | "Secret";

export interface ObjectRef {
  readonly name?: string;
  readonly optional?: boolean;
}

function decoded(data: Readonly<Record<string, string>> | undefined, encoding: "utf8" | "base64"): [string, Buffer][] {
  return Object.entries(data ?? {}).map(([key, value]) => [key, Buffer.from(value ?? "", encoding)]);
}

/** An object's values by key, or nothing if it is absent and optional. Variables do not see `binaryData`. */
export function dataOf(
  input: PodInput,
  kind: ObjectKind,
  ref: ObjectRef,
  use: "env" | "volume",
): Map<string, Buffer> | undefined {
  const isNamed = ({ metadata }: { readonly metadata?: { readonly name?: string } }): boolean =>
    metadata?.name === ref.name;
  if (kind === "ConfigMap") {
    const found = input.configMaps?.find(isNamed);
    if (found)
      return new Map([
        ...decoded(found.data, "utf8"),
        ...(use === "volume" ? decoded(found.binaryData, "base64") : []),
      ]);
  } else {
    const found = input.secrets?.find(isNamed);
    if (found) return new Map([...decoded(found.data, "base64"), ...decoded(found.stringData, "utf8")]);
  }
  if (ref.optional) return undefined;
  throw new ConfigError(`${kind.toLowerCase()} "${ref.name}" not found`);
}

export function keyOf(
  input: PodInput,
  kind: ObjectKind,
  ref: ObjectRef & { readonly key: string },
): string | undefined {
  const value = dataOf(input, kind, ref, "env")?.get(ref.key);
  if (value !== undefined || ref.optional) return value?.toString();
  throw new ConfigError(`couldn't find key ${ref.key} in ${kind} ${input.pod.metadata.namespace}/${ref.name}`);
}
