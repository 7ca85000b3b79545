import { isDeepStrictEqual } from "node:util";
import { messageOf } from "@podferry/core";
import { atMost } from "@podferry/system/waiting";
import type { JobRequest } from "../request/job-request.ts";
import { misfitOf, usable } from "../request/machines.ts";
import type { Machine } from "../schedulers/scheduler.ts";
import { type Site, type SiteConfig, transportKindOf } from "./site.ts";

const FRESH_MS = 30_000;
const PATIENCE_MS = 3000;

/** Nothing if a pod may name any. */
function partitionsOf({
  job,
  presets,
  pools,
  teams,
  allowedAnnotations,
}: SiteConfig): (string | undefined)[] | undefined {
  const requests = [job, ...Object.values(presets), ...Object.values(pools), ...(teams ?? []).map((team) => team.job)];
  const isOpen = !teams && allowedAnnotations.some((grant) => grant === "partition" || grant === "directives");
  if (isOpen || requests.some(({ directives }) => directives?.some((text) => /(^|\s)(-p|--par)/.test(text))))
    return undefined;
  return [
    ...requests.map(({ partition }) => partition ?? job.partition),
    ...(teams ?? []).flatMap((team) => team.partitions),
  ];
}

/** The scheduler's machines, as last asked. Empty where they are not known. */
export class MachineList {
  #all: readonly Machine[] = [];
  #asking: Promise<void> = Promise.resolve();
  #askedAtMs = 0;
  /** The pods of a sweep all ask for the same, and a site may have thousands of machines. */
  #lastFit: JobRequest | undefined;

  constructor(private readonly site: Pick<Site, "config" | "scheduler" | "context">) {}

  /** Those that podferry's jobs can get. */
  get usable(): readonly Machine[] {
    return usable(this.#all, partitionsOf(this.site.config));
  }

  /** Never rejects, and does not wait long for a site that is away. */
  async refresh(): Promise<void> {
    const { config, scheduler, context } = this.site;
    if (config.listsAllMachines && Date.now() - this.#askedAtMs >= FRESH_MS) {
      this.#askedAtMs = Date.now();
      this.#asking = scheduler.machines().then(
        (machines) => {
          this.#all = machines;
          this.#lastFit = undefined;
        },
        (error) => context.log.debug({ cause: messageOf(error) }, "cannot list the scheduler's machines"),
      );
    }
    await atMost(Math.max(this.#askedAtMs + PATIENCE_MS - Date.now(), 0), this.#asking).catch(() => {});
  }

  /** Why the site can run no gang, if that is known. */
  async gangGap(): Promise<string | undefined> {
    const { config, scheduler } = this.site;
    if (scheduler.name === "slurm") return undefined;
    if (transportKindOf(scheduler.name, config) === "transfer")
      return "needs chirp or a shared file system, and no remote schedd";
    await this.refresh();
    const hasNone = this.#all.length > 0 && this.#all.every(({ refusesGangs }) => refusesGangs);
    return hasNone
      ? "needs HTCondor's parallel universe, and no machine of this pool has a dedicated scheduler"
      : undefined;
  }

  /** Asks the scheduler only for a job that some machines would be too small for. */
  async misfitOf(request: JobRequest): Promise<string | undefined> {
    const { cpus, memoryMiB = 0, gpus, tasks = 1 } = request;
    const isSmall = cpus * tasks === 1 && memoryMiB <= 1024 && gpus === 0;
    if (isSmall || isDeepStrictEqual(request, this.#lastFit)) return undefined;
    await this.refresh();
    const misfit = misfitOf(request, this.#all);
    if (misfit === undefined && this.#all.length > 0) this.#lastFit = request;
    return misfit;
  }
}
