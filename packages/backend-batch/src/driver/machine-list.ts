import { messageOf } from "@podferry/core";
import { withTimeLimit } from "@podferry/system/waiting";
import type { JobRequest } from "../request/job-request.ts";
import { misfitOf, usable } from "../request/machines.ts";
import type { Machine } from "../schedulers/scheduler.ts";
import { type Site, type SiteConfig, transportKindOf } from "./site.ts";

const FRESH_MS = 30_000;
/** A pod's create does not wait long for a site that is away. */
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

  constructor(private readonly site: Pick<Site, "config" | "scheduler" | "context">) {}

  /** Those that podferry's jobs can get. */
  get usable(): readonly Machine[] {
    return usable(this.#all, partitionsOf(this.site.config));
  }

  /** Never rejects. */
  refresh(): Promise<void> {
    const { config, scheduler, context } = this.site;
    if (!config.listsAllMachines || Date.now() - this.#askedAtMs < FRESH_MS) return this.#asking;
    this.#askedAtMs = Date.now();
    this.#asking = scheduler.machines().then(
      (machines) => {
        this.#all = machines;
      },
      (error) => context.log.debug({ cause: messageOf(error) }, "cannot list the scheduler's machines"),
    );
    return this.#asking;
  }

  /** Why the site can run no gang, if that is known. */
  async gangGap(): Promise<string | undefined> {
    const { config, scheduler } = this.site;
    if (scheduler.name === "slurm") return undefined;
    if (transportKindOf(scheduler.name, config) === "transfer")
      return "needs chirp or a shared file system, and no remote schedd";
    await this.#refreshPatiently();
    const hasNone = this.#all.length > 0 && this.#all.every(({ refusesGangs }) => refusesGangs);
    return hasNone
      ? "needs HTCondor's parallel universe, and no machine of this pool has a dedicated scheduler"
      : undefined;
  }

  /** Asks the scheduler only for a job that some machines would be too small for. */
  async misfitOf(request: JobRequest): Promise<string | undefined> {
    const { cpus, memoryMiB = 0, gpus, tasks = 1 } = request;
    const isSmall = cpus * tasks === 1 && memoryMiB <= 1024 && gpus === 0;
    if (isSmall || (this.#all.length > 0 && misfitOf(request, this.#all) === undefined)) return undefined;
    await this.#refreshPatiently();
    return misfitOf(request, this.#all);
  }

  async #refreshPatiently(): Promise<void> {
    await withTimeLimit(PATIENCE_MS, undefined, () => this.refresh()).catch(() => {});
  }
}
