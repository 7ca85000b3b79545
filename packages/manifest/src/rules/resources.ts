import type { Container } from "@podferry/core";
import { parseQuantity } from "@podferry/core/spec";
import type { Field, Format } from "../field.ts";
import { qualifiedName } from "./formats.ts";

const resourceName: Format = (name) => {
  if (name.includes("/")) return qualifiedName(name);
  if (/^(cpu|memory|ephemeral-storage|hugepages-.+)$/.test(name)) return undefined;
  return "must be cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a domain, such as nvidia.com/gpu";
};

/** Such as a GPU, which can be neither shared nor overcommitted. */
function isExtended(name: string): boolean {
  return name.includes("/") && !name.includes("kubernetes.io/");
}

function checkAmount(name: string, text: string, field: Field): void {
  const amount = parseQuantity(text);
  field.optional(name, resourceName);
  if (amount < 0) field.fail("must not be negative");
  if (isExtended(name) && !Number.isInteger(amount)) field.fail("must be a whole number");
}

export function checkResources({ limits = {}, requests = {} }: Container["resources"] = {}, field: Field): void {
  for (const [name, limit] of Object.entries(limits)) checkAmount(name, limit, field.at("limits", name));
  for (const [name, request] of Object.entries(requests)) {
    const limit = Object.hasOwn(limits, name) ? limits[name] : undefined;
    // A request that repeats its limit may be a default, which the file does not hold.
    if (request === limit) continue;
    const at = field.at("requests", name);
    checkAmount(name, request, at);
    const excess = parseQuantity(request) - (limit === undefined ? Number.POSITIVE_INFINITY : parseQuantity(limit));
    if (isExtended(name) && excess !== 0) at.fail("must equal its limit", "give the amount under limits");
    else if (excess > 0) at.fail(`${request} must not exceed the limit of ${limit}`);
  }
}
