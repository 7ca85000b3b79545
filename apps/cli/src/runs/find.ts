/** From the names on a command line to the pods and Jobs of runs. */
import { messageOf } from "@podferry/core";
import { nearest } from "@podferry/manifest/nearest";
import { loadConfig, loadStateDir } from "../config/load.ts";
import { CommandError } from "../exit.ts";
import { createTerminalLogger, note } from "../print/terminal.ts";
import { OpenRun } from "./open-run.ts";
import { type PodRecord, type Workload, type WorkloadRecord, workloadName } from "./record.ts";
import { RunDir } from "./run-dir.ts";

export interface FindOptions {
  readonly config?: string;
  readonly run?: string;
  readonly namespace?: string;
}

export type Kind = "pod" | "job";

/** A Job, or a pod. */
export interface Found {
  readonly run: OpenRun;
  readonly workload: number;
  readonly kind: Kind;
  /** Set for one pod of a Job. */
  readonly uid?: string;
}

const KINDS: Readonly<Record<string, Kind>> = { po: "pod", pod: "pod", pods: "pod", job: "job", jobs: "job" };
export const kindNamed = (word: string | undefined): Kind | undefined =>
  word && Object.hasOwn(KINDS, word) ? KINDS[word] : undefined;

export function podsIn({ run: { state }, workload, uid }: Found): PodRecord[] {
  return uid === undefined ? state.podsOf(workload) : [state.pods.get(uid) as PodRecord];
}

export function hasEnded({ run: { state }, workload, uid }: Found): boolean {
  return Boolean(uid === undefined ? state.workloads[workload]?.endedAtMs : state.pods.get(uid)?.isArchived);
}

export function nameOf(found: Found): string {
  const { pod, job } = found.run.state.workloadOf(found);
  return found.kind === "job" ? (job?.name ?? "") : (podsIn(found)[0]?.name ?? pod.metadata.name);
}

const isGone = ({ isRemoved, endedAtMs }: WorkloadRecord): unknown => isRemoved && endedAtMs;

/** Jobs, and the pods that are in none. */
export function workloadsIn(run: OpenRun): Found[] {
  return run.state.definition.workloads.flatMap(({ job }, workload) =>
    isGone(run.state.workloads[workload] ?? {})
      ? []
      : { run, workload, kind: job ? ("job" as const) : ("pod" as const) },
  );
}

export function podsOfFound(found: Found): Found[] {
  if (found.kind === "pod") return [found];
  const shown = podsIn(found).filter((pod) => !isGone(pod));
  return shown.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ uid }) => ({ ...found, kind: "pod", uid }));
}

function mayHave({ pod, job, owner }: Workload, name: string): boolean {
  return (
    [pod.metadata.name, job?.name, owner].includes(name) ||
    (job !== undefined && name.startsWith(job.name.slice(0, 58)))
  );
}

function matchIn(run: OpenRun, name: string, kind: Kind | undefined): Found[] {
  const all = workloadsIn(run);
  const own = all.filter(
    (it) => it.kind === (kind ?? it.kind) && [nameOf(it), run.state.workloadOf(it).owner].includes(name),
  );
  if (own.length > 0 || kind === "job") return own;
  // An index's host name stands for its latest pod.
  const isMeant = (it: Found): boolean =>
    nameOf(it) === name || `${run.state.workloadOf(it).job?.name}-${podsIn(it)[0]?.index}` === name;
  return all.flatMap(podsOfFound).filter(isMeant).slice(-1);
}

/** The runs of a state directory. Close it to let the command end. */
export class Runs {
  readonly #tracked = new Set<OpenRun>();
  readonly #known = new Map<string, OpenRun>();

  private constructor(
    private readonly stateDir: string,
    private readonly options: FindOptions,
  ) {}

  static async with<T>(options: FindOptions, work: (runs: Runs) => Promise<T>): Promise<T> {
    const runs = new Runs(await loadStateDir(options.config), options);
    for (const dir of RunDir.list(runs.stateDir)) if (!dir.readDefinition()) await runs.#migrate(dir);
    try {
      return await work(runs);
    } finally {
      for (const run of runs.#tracked) run.close();
    }
  }

  /** The oldest first. */
  async all(): Promise<OpenRun[]> {
    return Promise.all(this.#list().map((run) => this.#track(run)));
  }

  /** `word` is NAME or KIND/NAME. Of several runs that have the name, the latest counts. */
  async find(word: string, given?: Kind): Promise<[Found, ...Found[]]> {
    const [prefix, rest] = word.split("/", 2);
    const [kind, name] = rest === undefined ? [given, word] : [kindNamed(prefix), rest];
    for (const run of this.#list().reverse()) {
      if (!run.state.definition.workloads.some((workload) => mayHave(workload, name))) continue;
      const [first, ...more] = matchIn(await this.#track(run), name, kind);
      if (first) return [first, ...more];
    }
    const names = this.#list().flatMap(({ state }) => state.definition.workloads.map(workloadName));
    const guess = nearest(
      name,
      names.filter((other) => other !== name),
    );
    throw new CommandError(
      `there is no ${kind ?? "pod or Job"} "${name}"`,
      guess ? `did you mean ${guess}?` : "podferry get lists them",
    );
  }

  /** As kubectl takes them: NAME…, KIND/NAME… or KIND NAME…. */
  async findEach(words: readonly string[]): Promise<Found[]> {
    const kind = words.length > 1 ? kindNamed(words[0]) : undefined;
    const found: Found[] = [];
    for (const word of new Set(words.slice(kind ? 1 : 0))) found.push(...(await this.find(word, kind)));
    return found;
  }

  #list(): OpenRun[] {
    const { run: id, namespace } = this.options;
    const runs = RunDir.list(this.stateDir).flatMap((dir) => {
      const definition = dir.id === (id ?? dir.id) ? dir.readDefinition() : undefined;
      if (
        !definition ||
        definition.workloads[0]?.pod.metadata.namespace !==
          (namespace ?? definition.workloads[0]?.pod.metadata.namespace)
      )
        return [];
      const key = `${dir.id} ${definition.createdAtMs}`;
      const run = this.#known.get(key) ?? new OpenRun(dir, definition);
      this.#known.set(key, run);
      return run;
    });
    return runs.sort((a, b) => a.state.definition.createdAtMs - b.state.definition.createdAtMs);
  }

  async #track(run: OpenRun): Promise<OpenRun> {
    if (this.#tracked.has(run)) return run;
    this.#tracked.add(run);
    await run.track();
    const { unreachable, hasCaughtUp } = run.state.run;
    const doubt =
      run.problem ?? unreachable ?? (run.isOver || hasCaughtUp ? undefined : "its backend has not answered yet");
    if (doubt) note(`what is known of run ${run.dir.id} may be out of date: ${doubt}`);
    return run;
  }

  async #migrate(dir: RunDir): Promise<void> {
    const { migrateRun } = await import("./format-one.ts");
    await migrateRun(dir, await loadConfig(this.options.config), await createTerminalLogger()).catch((error) =>
      note(`${dir.path} is left for later: ${messageOf(error)}`),
    );
  }
}
