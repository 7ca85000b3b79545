import type { PodSpec, SandboxSpec } from "@podferry/core";

/** Pods share the machine's network, so they know its names too. Theirs come first, and so win. */
export function hostsFile({ pod, hostname }: SandboxSpec, ip: string, machineHosts: string): string {
  const aliases = (pod.spec.hostAliases ?? []).map((alias) => [alias.ip, ...(alias.hostnames ?? [])].join("\t"));
  const loopback = ["127.0.0.1\tlocalhost", "::1\tlocalhost ip6-localhost ip6-loopback"];
  return [...loopback, `${ip}\t${hostname}`, ...aliases, machineHosts].join("\n");
}

/** The machine's resolver, as under `dnsPolicy: Default`, with `dnsConfig` merged in as a kubelet does it. */
export function resolvConf({ dnsPolicy, dnsConfig }: PodSpec, machineConf: string): string {
  const lines = (dnsPolicy === "None" ? "" : machineConf).split("\n").map((line) => line.trim().split(/\s+/));
  const valuesOf = (key: string): string[][] => lines.flatMap(([first, ...rest]) => (first === key ? [rest] : []));
  const servers = new Set([
    ...valuesOf("nameserver").flatMap((rest) => rest[0] ?? []),
    ...(dnsConfig?.nameservers ?? []),
  ]);
  const searches = new Set([...(valuesOf("search").at(-1) ?? []), ...(dnsConfig?.searches ?? [])]);
  const added = (dnsConfig?.options ?? []).map(({ name, value }) => (value ? `${name}:${value}` : `${name}`));
  const options = new Map([...valuesOf("options").flat(), ...added].map((option) => [option.split(":")[0], option]));
  return [
    ...(searches.size > 0 ? [`search ${[...searches].join(" ")}`] : []),
    ...[...servers].map((server) => `nameserver ${server}`),
    ...(options.size > 0 ? [`options ${[...options.values()].join(" ")}`] : []),
    "",
  ].join("\n");
}
