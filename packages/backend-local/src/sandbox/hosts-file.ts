import type { SandboxSpec } from "@podferry/core";

const STANDARD_NAMES = [
  "127.0.0.1\tlocalhost",
  "::1\tlocalhost ip6-localhost ip6-loopback",
  "fe00::0\tip6-localnet",
  "fe00::0\tip6-mcastprefix",
  "fe00::1\tip6-allnodes",
  "fe00::2\tip6-allrouters",
];

/** Pods reach what the machine does, so they know its names too. Theirs come first, and so win. */
export function hostsFile({ pod, hostnames }: SandboxSpec, ip: string, machineHosts: string): string {
  const aliases = (pod.spec.hostAliases ?? []).map((alias) => [alias.ip, ...(alias.hostnames ?? [])].join("\t"));
  const heading = `# Kubernetes-managed hosts file${pod.spec.hostNetwork ? " (host network)" : ""}.`;
  return [heading, ...STANDARD_NAMES, [ip, ...hostnames].join("\t"), ...aliases, machineHosts].join("\n");
}
