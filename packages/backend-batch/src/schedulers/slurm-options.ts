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
  const { tasks, cpus, memoryMiB } = request;
  const isGpuGiven = isGiven(/^--gpus|^--tres-per-task=.*gres.gpu/) || (tasks && isGiven(/^--gres=.*gpu/));
  const gpus = isGpuGiven || request.gpus === 0 ? undefined : [request.gpuKind, request.gpus].filter(Boolean).join(":");
  const options = {
    // Slurm takes as many machines as it can without delaying the job.
    nodes: tasks ? `1-${tasks}` : 1,
    ntasks: tasks,
    "cpus-per-task": isGiven(/^--tres-per-task=(.*,)?cpu/) ? undefined : cpus,
    ...(tasks
      ? { "mem-per-cpu": memoryMiB && `${Math.ceil(memoryMiB / cpus)}M`, "gpus-per-task": gpus }
      : { mem: memoryMiB && `${memoryMiB}M`, gres: gpus && `gpu:${gpus}` }),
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
