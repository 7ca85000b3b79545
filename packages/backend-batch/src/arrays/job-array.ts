import { type ArrayTasks, FORMAT_VERSION, TASKS_FILE, taskOutputFile } from "@podferry/job-runner/protocol";
import type { Allocation } from "../allocation/state.ts";
import { readInput } from "../driver/desired-state.ts";
import { describeArray } from "../driver/job-script.ts";
import { answerOf } from "../driver/perform.ts";
import type { Site } from "../driver/site.ts";
import { programsOf } from "../provision/provisioned.ts";
import type { Job, JobEnd, JobState, SubmitOutcome } from "../schedulers/scheduler.ts";

/** A query can miss a job once. */
const QUERIES_TO_CLOSE = 2;
const MOST_ASKED = 10;

/** What podferry knows of one job array. None of it is stored: the scheduler's list and the run claims have enough. */
export class JobArray {
  jobId: string | undefined;
  /** These two are known only to the process that submitted it. */
  uids: readonly string[] | undefined;
  most: number | undefined;
  tasks: readonly Job[] = [];
  /** The pods that its tasks have taken. */
  readonly taken = new Set<string>();
  /** The ids of the tasks that were the last to be seen waiting. */
  #lastQueued: readonly string[] = [];
  #count = Number.POSITIVE_INFINITY;
  #isSubmitting = false;
  #notBeforeMs = 0;
  #queriesWithNoFreeTask = 0;

  constructor(
    private readonly site: Site,
    readonly id: string,
  ) {}

  get mayHaveTasksLeft(): boolean {
    return (
      this.taken.size < this.#count &&
      (!this.isClosed || this.tasks.some(({ state }) => state.phase === "ended" && state.needsCancel))
    );
  }

  get isClosed(): boolean {
    return this.#queriesWithNoFreeTask >= QUERIES_TO_CLOSE;
  }

  /** Another query soon would tell more. */
  get isInDoubt(): boolean {
    const isUnseen = this.jobId !== undefined && this.tasks.length === 0;
    return (isUnseen || this.#queriesWithNoFreeTask > 0) && !this.isClosed;
  }

  get wait(): JobState | undefined {
    const queued = this.tasks.find(({ state }) => state.phase === "queued")?.state;
    return queued?.phase === "queued" ? { ...queued, reason: `job ${this.jobId}, ${queued.reason}` } : undefined;
  }

  /** `holders` are the ids of the jobs that have a pod. */
  onQueried(tasks: readonly Job[], holders: ReadonlySet<string>, beganMs: number): void {
    if (this.#isSubmitting || (tasks.length === 0 && beganMs < this.#notBeforeMs)) return;
    this.tasks = tasks;
    this.jobId ??= tasks[0]?.array?.id;
    const isFree = ({ id, state }: Job): boolean => state.phase !== "ended" && !holders.has(id);
    this.#queriesWithNoFreeTask = tasks.some(isFree) ? 0 : this.#queriesWithNoFreeTask + 1;
    const queued = tasks.flatMap(({ id, state }) => (state.phase === "queued" ? id : []));
    if (queued.length > 0) this.#lastQueued = queued.slice(-MOST_ASKED);
  }

  /** Why its waiting tasks have gone, if someone has cancelled or held them. */
  async withdrawal(): Promise<JobEnd | undefined> {
    const ids = this.#lastQueued.length > 0 ? this.#lastQueued : [this.jobId ?? []].flat();
    const past = await this.site.scheduler.history(ids).catch(() => []);
    const ends = [...this.tasks, ...past].flatMap(({ id, state }) =>
      ids.includes(id) && state.phase === "ended" ? state : [],
    );
    const end = ends.find(({ reason }) => reason === "JobCancelled" || reason === "JobHeld");
    return end && { reason: end.reason, message: end.message };
  }

  /** Safe to repeat: the site answers with the outcome of the first attempt. `first` is the state of its first pod. */
  async submit(first: Allocation, uids: readonly string[], most: number): Promise<SubmitOutcome | undefined> {
    const { site, id } = this;
    Object.assign(this, { uids, most });
    this.#count = uids.length;
    this.#isSubmitting = true;
    try {
      const [link, provisioned] = await Promise.all([site.agent.link(), site.provision(), site.scheduler.prepare()]);
      const { array, network } = await readInput(site, first.id);
      const shape = { id, count: uids.length, most, isOnClusterNetwork: network?.cluster !== undefined };
      const { files, command } = site.scheduler.render(describeArray(site, provisioned, first, shape));
      const tasks: ArrayTasks = { version: FORMAT_VERSION, uids, mostFailures: array?.mostFailures };
      const contents = { files: { ...files, [TASKS_FILE]: JSON.stringify(tasks) }, programs: programsOf(provisioned) };
      const reply = await link.call("submit", { id, pods: [], command, afterAttempt: 0, ...contents });
      const { outcome } = answerOf(site, reply);
      if (outcome?.outcome === "accepted") this.jobId = outcome.id;
      return outcome;
    } finally {
      this.#isSubmitting = false;
      // The job of a submit that got no answer may appear late.
      this.#notBeforeMs = Date.now() + (this.jobId === undefined ? 30_000 : 0);
    }
  }

  /** Why no task has taken its pod. */
  async failure(): Promise<string> {
    const link = await this.site.agent.link();
    const output = (await link.call("tail", { id: this.id, file: taskOutputFile(0) })).trim();
    return `no task of job ${this.jobId ?? this.id} started its pod${output && `; the first one's output: ${output}`}`;
  }
}
