import type { Container } from "../../contracts/kubernetes.ts";
import type { Field, Format } from "../field.ts";
import { qualifiedName } from "./formats.ts";

const resourceName: Format = (name) => {
  if (name.includes("/")) return qualifiedName(name);
  if (/^(cpu|memory|ephemeral-storage|hugepages-.+)$/.test(name)) return undefined;
  return "must be cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a domain, such as nvidia.com/gpu";
};

export function checkResources(resources: Container["resources"], field: Field): void {
  for (const side of ["limits", "requests"] as const) {
    for (const [name, amount] of Object.entries(resources?.[side] ?? {})) {
      // A request that merely repeats its limit may be a default, which the file does not hold.
      if (side === "requests" && resources?.limits?.[name] === amount) continue;
      field.at(side, name).optional(name, resourceName);
      if (amount.startsWith("-")) field.at(side, name).fail("must not be negative");
    }
  }
}
