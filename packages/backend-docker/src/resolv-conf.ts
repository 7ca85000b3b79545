import type { PodSpec } from "@podferry/core";

const MAX_NAMESERVERS = 3;

/** The pod's `dnsConfig` over the file that Docker wrote, merged as the kubelet merges it over the node's. */
export function mergeResolvConf(
  base: string,
  { dnsPolicy, dnsConfig }: Pick<PodSpec, "dnsPolicy" | "dnsConfig">,
): string {
  const lines = dnsPolicy === "None" ? [] : base.split("\n").map((line) => line.trim().split(/\s+/));
  const inherited = (keyword: string): string[] => lines.flatMap(([first, ...rest]) => (first === keyword ? rest : []));
  const nameservers = new Set([...inherited("nameserver"), ...(dnsConfig?.nameservers ?? [])]);
  const searches = new Set([...inherited("search").filter((name) => name !== "."), ...(dnsConfig?.searches ?? [])]);
  const added = (dnsConfig?.options ?? []).map(({ name = "", value }) => (value ? `${name}:${value}` : name));
  const options = new Map([...inherited("options"), ...added].map((option) => [option.split(":")[0], option]));
  return [
    ["search", ...searches],
    ...[...nameservers].slice(0, MAX_NAMESERVERS).map((address) => ["nameserver", address]),
    ["options", ...options.values()],
  ]
    .filter((words) => words.length > 1)
    .map((words) => `${words.join(" ")}\n`)
    .join("");
}
