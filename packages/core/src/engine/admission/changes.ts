import type { Container, Finding, Pod } from "../../contracts/index.ts";
import { containersOf } from "../spec/containers.ts";
import { parseQuantity } from "../spec/quantity.ts";

function limitsOf(container: Container | undefined): string {
  return ["cpu", "memory"].map((name) => parseQuantity(container?.resources?.limits?.[name] ?? 0)).join();
}

/** What an update asks of running containers that does not happen. */
export function ignoredChanges(before: Pod, after: Pod): Finding[] {
  const earlier = containersOf(before);
  return containersOf(after)
    .filter(({ container }, index) => limitsOf(container) !== limitsOf(earlier[index]?.container))
    .map(({ field }) => ({
      field: `${field}.resources`,
      message: "podferry does not resize a running container; new limits apply from its next start",
    }));
}
