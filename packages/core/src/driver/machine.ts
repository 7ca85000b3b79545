import { availableParallelism, networkInterfaces, totalmem } from "node:os";
import { ifPossible } from "@podferry/system/if-possible";
import type { PodInput } from "../contracts/index.ts";
import type { Placement } from "../engine/resolve/downward.ts";

let ownIp: string | undefined;

export function findOwnIp(): string {
  // Some sandboxes forbid listing interfaces.
  const addresses = Object.values(ifPossible(networkInterfaces) ?? {}).flat();
  return addresses.find((address) => address?.family === "IPv4" && !address.internal)?.address ?? "127.0.0.1";
}

export function hostIpOf({ node }: PodInput): string {
  if (node?.ip) return node.ip;
  ownIp ??= findOwnIp();
  return ownIp;
}

export function placementOf(input: PodInput, podIp: string): Placement {
  const machine = { cpu: String(availableParallelism()), memory: String(totalmem()) };
  return { hostIp: hostIpOf(input), podIp, allocatable: { ...machine, ...input.node?.allocatable } };
}
