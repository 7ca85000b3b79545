import type { SandboxSpec } from "@podferry/core";

/** Pods reach what the machine does, so they know its names too. Theirs come first, and so win. */
export function hostsFile({ pod, hostnames }: SandboxSpec, ip: string, machineHosts: string): string {
  const aliases = (pod.spec.hostAliases ?? []).map((alias) => [alias.ip, ...(alias.hostnames ?? [])].join("\t"));
  const loopback = ["127.0.0.1\tlocalhost", "::1\tlocalhost ip6-localhost ip6-loopback"];
  return [...loopback, [ip, ...hostnames].join("\t"), ...aliases, machineHosts].join("\n");
}
