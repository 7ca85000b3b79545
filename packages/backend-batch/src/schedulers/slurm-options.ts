import type { JobRequest } from "../request/job-request.ts";

/** Of each list, what names an entry. sbatch would keep only the last list, and so lose a pod's GPUs to a `tmp:10G`. */
const LISTS: Readonly<Record<string, RegExp>> = {
  gres: /^(?:gres[/:])?([^:]*)/,
  licenses: /^([^:]*)/,
  "tres-per-task": /^((?:gres[/:])?[^:=]*)/,
  exclude: /^(.*)/,
};
/** Ways to ask for one resource, of which sbatch refuses any two. */
const RIVALS = [/^--mem(-per-[cg]pu)?=/, /^--cpus-per-(task|gpu)=/];

/** A pod's request with its directives, where a later option replaces only what it names again. */
export function requestOptions(request: JobRequest): string[] {
  const isGiven = (pattern: RegExp): boolean => request.directives.some((directive) => pattern.test(directive));
  const options = {
    nodes: 1,
    "cpus-per-task": isGiven(/^--tres-per-task=(.*,)?cpu/) ? undefined : request.cpus,
    mem: request.memoryMiB && `${request.memoryMiB}M`,
    gres: isGiven(/^--gpus|^--tres-per-task=.*gres.gpu/) || request.gpus === 0 ? undefined : `gpu:${request.gpus}`,
    time: request.timeLimitSeconds && Math.ceil(request.timeLimitSeconds / 60),
    partition: request.partition,
    account: request.account,
  };
  const ours = Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : [`--${name}=${value}`]));
  return [...ours, ...request.directives].reduce(withOption, []);
}

function withOption(earlier: readonly string[], option: string): string[] {
  const rival = RIVALS.find((pattern) => pattern.test(option));
  if (rival) return [...earlier.filter((other) => !rival.test(other)), option];
  const [, name = "", value = ""] = /^--([\w-]+)=(.*)$/s.exec(option) ?? [];
  const naming = Object.hasOwn(LISTS, name) ? LISTS[name] : undefined;
  if (!naming) return [...earlier, option];
  const start = `--${name}=`;
  // A comma within brackets belongs to a range of hosts.
  const entriesOf = (list: string): string[] => list.match(/(\[[^\]]*\]|[^,])+/g) ?? [];
  const named = new Set(entriesOf(value).map((entry) => naming.exec(entry)?.[1]));
  const before = earlier.find((other) => other.startsWith(start))?.slice(start.length) ?? "";
  // Neither "none" nor a choice of licenses can be part of a list.
  const standsAlone = [before, value].some((list) => /^none$|\|/i.test(list));
  const kept = standsAlone ? [] : entriesOf(before).filter((entry) => !named.has(naming.exec(entry)?.[1]));
  return [...earlier.filter((other) => !other.startsWith(start)), start + [...kept, value].join(",")];
}
