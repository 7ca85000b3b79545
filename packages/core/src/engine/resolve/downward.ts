import type { Container, Pod, ResourceList } from "../../contracts/index.ts";
import { containersOf } from "../spec/containers.ts";
import { parseQuantity } from "../spec/quantity.ts";
import { quoted } from "../text.ts";
import { ConfigError } from "./config-error.ts";

/** Where the pod runs, as the downward API tells it. */
export interface Placement {
  readonly hostIp: string;
  readonly podIp: string;
  readonly allocatable: ResourceList;
}

function asLines(values: Readonly<Record<string, string>> = {}): string {
  return Object.keys(values)
    .sort()
    .map((key) => `${key}=${quoted(values[key] ?? "")}`)
    .join("\n");
}

export function fieldValue({ metadata, spec }: Pod, fieldPath: string, placement: Placement): string {
  const [, map, key] = /^metadata\.(labels|annotations)\['(.*)'\]$/.exec(fieldPath) ?? [];
  if (key !== undefined)
    return new Map(Object.entries(metadata[map === "labels" ? "labels" : "annotations"] ?? {})).get(key) ?? "";
  switch (fieldPath) {
    case "metadata.name":
      return metadata.name;
    case "metadata.namespace":
      return metadata.namespace;
    case "metadata.uid":
      return metadata.uid;
    case "metadata.labels":
      return asLines(metadata.labels);
    case "metadata.annotations":
      return asLines(metadata.annotations);
    case "spec.nodeName":
      return spec.nodeName ?? "";
    case "spec.serviceAccountName":
      return spec.serviceAccountName ?? "default";
    case "status.hostIP":
    case "status.hostIPs":
      return placement.hostIp;
    case "status.podIP":
    case "status.podIPs":
      return placement.podIp;
    default:
      throw new ConfigError(`unsupported fieldPath: ${fieldPath}`);
  }
}

export function resourceValue(
  pod: Pod,
  own: Container | undefined,
  {
    containerName,
    resource,
    divisor,
  }: { readonly containerName?: string; readonly resource: string; readonly divisor?: string },
  placement: Placement,
): string {
  const container = containerName ? containersOf(pod).find((c) => c.container.name === containerName)?.container : own;
  if (!container) throw new ConfigError(`container ${containerName} not found`);
  const [, list, name] = /^(limits|requests)\.(.+)$/.exec(resource) ?? [];
  if (name === undefined) throw new ConfigError(`unsupported container resource : ${resource}`);
  const declared = parseQuantity(container.resources?.[list === "limits" ? "limits" : "requests"]?.[name] ?? 0);
  const amount =
    declared ||
    (list === "limits" ? parseQuantity(pod.spec.resources?.limits?.[name] ?? placement.allocatable[name] ?? 0) : 0);
  // In thousandths, so that 0.7 cores over 1m is 700 and not a hair above it.
  const thousandths = (value: number): number => Math.round(value * 1000);
  return String(Math.ceil(thousandths(amount) / thousandths(parseQuantity(divisor ?? 1) || 1)));
}
