import type { Container, Finding, Pod, SecurityContext, Volume } from "../../contracts/index.ts";
import { containersOf, mountedVolumes } from "../spec/containers.ts";

/** Gives the fields of a pod that use something. */
export type FieldFinder = (pod: Pod) => string[];

/** Field names, each with whether it is in use. */
export type Uses = Readonly<Record<string, unknown>>;

function used(prefix: string, uses: Uses): string[] {
  return Object.keys(uses)
    .filter((name) => uses[name])
    .map((name) => `${prefix}.${name}`);
}

export function inSpec(uses: (spec: Pod["spec"]) => Uses): FieldFinder {
  return (pod) => used("spec", uses(pod.spec));
}

export function inContainers(uses: (container: Container) => Uses): FieldFinder {
  return (pod) => containersOf(pod).flatMap(({ container, field }) => used(field, uses(container)));
}

export function inVolumes(uses: (volume: Volume) => Uses): FieldFinder {
  return (pod) => mountedVolumes(pod).flatMap(({ volume, field }) => used(field, uses(volume)));
}

/** Looks in the pod's security context and in each container's. */
export function inSecurity(
  uses: (context: SecurityContext & NonNullable<Pod["spec"]["securityContext"]>) => Uses,
): FieldFinder {
  return (pod) => [
    ...used("spec.securityContext", uses(pod.spec.securityContext ?? {})),
    ...containersOf(pod).flatMap(({ container, field }) =>
      used(`${field}.securityContext`, uses(container.securityContext ?? {})),
    ),
  ];
}

/** For `Uses`: one field of each item of a list. */
export function each<Item>(
  list: string,
  items: readonly Item[] | undefined,
  field: string,
  uses: (item: Item) => unknown,
): Uses {
  return Object.fromEntries(
    (items ?? []).map((item, index) => [`${list}[${index}]${field && "."}${field}`, uses(item)]),
  );
}

export function inAny(...finders: readonly FieldFinder[]): FieldFinder {
  return (pod) => finders.flatMap((find) => find(pod));
}

export function describeFindings(findings: readonly Finding[]): string {
  return findings.map(({ field, message }) => `${field}: ${message}`).join("; ");
}
