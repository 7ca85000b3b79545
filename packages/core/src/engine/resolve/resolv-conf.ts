import type { PodSpec } from "../../contracts/index.ts";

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
