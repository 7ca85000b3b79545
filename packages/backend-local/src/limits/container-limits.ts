import { existsSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { InstanceSpec } from "@podferry/core";
import { parseQuantity } from "@podferry/core/spec";
import { optional, type Step } from "@podferry/launcher";
import { readTextIfPresent } from "@podferry/system/files";
import { parseJson } from "@podferry/system/json";
import type { LocalRuntimeOptions } from "../options.ts";
import { type Cgroup, type Controller, delegatedCgroup, limitedCgroup, oomKillsIn, ownCgroup } from "./cgroups.ts";

const RECORD = "cgroups";
const OOM_MARK = "oom-killed";
const KILLED = 137;

interface CgroupRecord {
  readonly own: readonly string[];
  /** The cgroup whose limit the container would meet, and how many kills it had seen before. */
  readonly memory?: Cgroup & { readonly kills: number };
}

interface Limits {
  /** For the launcher to enforce, where no cgroup does. 0 is none. */
  readonly watchedBytes: number;
  readonly cgroups: readonly string[];
}

/** When the job's memory runs out, the kernel then takes a container and not podferry. */
export const FIRST_TO_GO: Step = optional(["write", "/proc/self/oom_score_adj", 1000]);

export const joinCgroups = (dirs: readonly string[]): Step[] =>
  dirs.map((dir) => ["write", join(dir, "cgroup.procs"), 0]);

function writeRecord(dir: string, own: readonly string[], met: Cgroup | undefined): void {
  const record: CgroupRecord = { own, memory: met && { ...met, kills: oomKillsIn(met) } };
  writeFileSync(join(dir, RECORD), JSON.stringify(record));
}

/** A launcher that sets no limit still meets the job's. */
export function watchOuterCgroup(dir: string): void {
  writeRecord(dir, [], ownCgroup("memory"));
}

export class ContainerLimits {
  readonly #delegated: Readonly<Record<Controller, Cgroup | undefined>>;
  readonly #outer = ownCgroup("memory");

  constructor(private readonly options: Pick<LocalRuntimeOptions, "inJob" | "shareOf">) {
    const { inJob = false } = options;
    this.#delegated = { memory: delegatedCgroup("memory", inJob), cpu: delegatedCgroup("cpu", inJob) };
  }

  get limitsCpu(): boolean {
    return this.#delegated.cpu !== undefined;
  }

  /** `dir` is the instance's. */
  apply({ ref, container }: InstanceSpec, dir: string): Limits {
    const shared = { memory: this.options.shareOf?.(ref.podUid)?.memoryBytes ?? 0, cpu: 0 };
    const limitOf = (controller: Controller): number =>
      parseQuantity(container.resources?.limits?.[controller] ?? 0) || shared[controller];
    const make = (controller: Controller): Cgroup | undefined => {
      const [parent, limit] = [this.#delegated[controller], limitOf(controller)];
      const name = `podferry-${ref.podUid}-${ref.container}.${ref.attempt}`;
      return parent && limit > 0 ? limitedCgroup(parent, name, controller, limit) : undefined;
    };
    const [memory, cpu] = [make("memory"), make("cpu")];
    const own = [...new Set([memory, cpu].flatMap((cgroup) => cgroup?.dir ?? []))];
    writeRecord(dir, own, memory ?? this.#outer);
    return { watchedBytes: memory ? 0 : Math.ceil(limitOf("memory")), cgroups: own };
  }
}

/**
 * For an instance that has ended: removes its cgroups, and tells whether the kernel killed it for memory. `exitCode`
 * is left out if podferry itself killed it, since a cgroup that is not the container's own counts others' kills too.
 */
export function releaseCgroups(dir: string, exitCode: number | undefined): boolean {
  const record = parseJson(readTextIfPresent(join(dir, RECORD)) ?? "") as CgroupRecord | undefined;
  const { own = [], memory } = record ?? {};
  const couldBe = memory && exitCode && (exitCode === KILLED || own.includes(memory.dir));
  const isOom = couldBe ? oomKillsIn(memory) > memory.kills : false;
  try {
    if (isOom) writeFileSync(join(dir, OOM_MARK), "");
    for (const cgroup of own.filter(existsSync)) rmdirSync(cgroup);
    if (record) rmSync(join(dir, RECORD));
  } catch {
    // The disk is full, or a process is still on its way out. Removing the instance tries again.
  }
  return isOom || existsSync(join(dir, OOM_MARK));
}
