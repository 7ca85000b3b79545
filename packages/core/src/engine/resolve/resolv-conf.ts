import type { PodSpec, SandboxSpec } from "../../contracts/index.ts";

const MAX_NAMESERVERS = 3;

/** The pod's `dnsConfig` over the resolver file that it inherits, merged as the kubelet merges it over the node's. */
export function mergeResolvConf(
  base: string,
  { dnsPolicy, dnsConfig }: Pick<PodSpec, "dnsPolicy" | "dnsConfig">,
): string {
  const lines = dnsPolicy === "None" ? [] : base.split("\n").map((line) => line.trim().split(/\s+/));
  const linesOf = (keyword: string): string[][] =>
    lines.flatMap(([first, ...rest]) => (first === keyword ? [rest] : []));
  const inheritedServers = linesOf("nameserver").flatMap(([address]) => address ?? []);
  const nameservers = new Set([...inheritedServers, ...(dnsConfig?.nameservers ?? [])]);
  // A later search line replaces an earlier one.
  const inheritedSearches = (linesOf("search").at(-1) ?? []).filter((name) => name !== ".");
  const searches = new Set([...inheritedSearches, ...(dnsConfig?.searches ?? [])]);
  const added = (dnsConfig?.options ?? []).map(({ name = "", value }) => (value ? `${name}:${value}` : name));
  const options = new Map([...linesOf("options").flat(), ...added].map((option) => [option.split(":")[0], option]));
  return [
    ["search", ...searches],
    ...[...nameservers].slice(0, MAX_NAMESERVERS).map((address) => ["nameserver", address]),
    ["options", ...options.values()],
  ]
    .filter((words) => words.length > 1)
    .map((words) => `${words.join(" ")}\n`)
    .join("");
}

/** Under `ClusterFirst` a kubelet keeps only the search domains of the machine's file. */
export function resolvConfOf(machines: string, { pod, network }: Pick<SandboxSpec, "pod" | "network">): string {
  const { dnsPolicy = "ClusterFirst" } = pod.spec;
  if (!network?.cluster || !dnsPolicy.startsWith("ClusterFirst")) return mergeResolvConf(machines, pod.spec);
  const { nameserver, domain } = network.cluster;
  const inherited = /^search (.*)/.exec(mergeResolvConf(machines, {}))?.[1] ?? "";
  const searches = `${pod.metadata.namespace}.svc.${domain} svc.${domain} ${domain} ${inherited}`;
  return mergeResolvConf(`search ${searches}\nnameserver ${nameserver}\noptions ndots:5`, pod.spec);
}
