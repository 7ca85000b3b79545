import { isTerminal } from "@podferry/core/status";
import { decideJob, type FilePod, type JobDecision, type JobPod, jobPod, type NamedJob } from "@podferry/manifest";
import { pause } from "@podferry/system/waiting";
import { JobProgress } from "./job-progress.ts";
import { createOutput, type Output } from "./output.ts";
import { type Run, startPod } from "./start-pod.ts";

/** With more pods than this, a line of progress takes the place of each pod's own. */
const MANY_PODS = 4;
/** Changes that come together share a decision. */
const SETTLE_MS = 10;

/** Does for one Job what its controller would. */
export class JobRun {
  readonly #pods: JobPod[] = [];
  readonly #endings: Promise<unknown>[] = [];
  readonly #startedAtMs = Date.now();
  /** Deletes the pods that have not ended. */
  readonly #stopping = new Map<string, AbortController>();
  #changed = new AbortController();

  constructor(
    private readonly run: Run,
    private readonly source: FilePod,
    private readonly job: NamedJob,
  ) {}

  get #isLarge(): boolean {
    const { completions, parallelism } = this.job.spec;
    return (completions ?? parallelism) > MANY_PODS;
  }

  /** Creates the first pod, so that a refusal comes before anything else has run for long. */
  async begin(): Promise<void> {
    const [first] = this.#decide().create;
    if (first) await this.#create(first);
  }

  /** Whether the Job is Complete. */
  async untilEnded(): Promise<boolean> {
    const { stop } = this.run.interrupts;
    const progress = new JobProgress(this.job);
    const wake = (): void => this.#changed.abort();
    stop.addEventListener("abort", wake);
    let decision = this.#decide();
    while (!decision.verdict && !stop.aborted) {
      for (const wanted of decision.create) if (!stop.aborted) await this.#create(wanted);
      if (this.#isLarge) progress.show(decision, this.#pods);
      await pause((decision.wakeAtMs ?? Number.POSITIVE_INFINITY) - Date.now(), this.#changed.signal);
      await pause(SETTLE_MS, stop);
      this.#changed = new AbortController();
      if (!stop.aborted) decision = this.#decide();
    }
    for (const stopping of this.#stopping.values()) stopping.abort();
    await Promise.all(this.#endings);
    progress.end(decision.verdict, decision.failedIndexes);
    return decision.verdict?.type === "Complete";
  }

  #decide(): JobDecision {
    const restartsInPlace = this.source.pod.spec.restartPolicy === "OnFailure";
    return decideJob(this.job.spec, { pods: this.#pods, startedAtMs: this.#startedAtMs, restartsInPlace }, Date.now());
  }

  async #create({ index, failures }: JobDecision["create"][number]): Promise<void> {
    const { run, source, job } = this;
    const { parallelism, completions = parallelism } = job.spec;
    const pod = jobPod(job, source.pod, index, failures);
    const { name, uid } = pod.metadata;
    const at = this.#pods.push({ name, index }) - 1;
    const isOneOfSeveral = run.files.pods.length > 1 || completions > 1 || at > 0;
    const shown = createOutput(run.options, isOneOfSeveral ? pod : undefined, this.#isLarge);
    const stopping = new AbortController();
    this.#stopping.set(uid, stopping);
    const output: Output = {
      ...shown,
      event: (event) => {
        // What the template has is the same for each pod.
        if (at === 0 || event.reason !== "UnsupportedField") shown.event(event);
      },
      changed: (changed) => {
        const { status } = changed;
        this.#pods[at] = { name, index, status, endedAtMs: isTerminal(status) ? Date.now() : undefined };
        if (isTerminal(status)) this.#stopping.delete(uid);
        this.#changed.abort();
        shown.changed(changed);
      },
    };
    const gangSize = Math.min(parallelism, completions);
    const untilEnded = await startPod(run, { pod, locate: source.locate, output, isOneOfSeveral, gangSize });
    this.#endings.push(untilEnded({ stop: stopping.signal, kill: run.interrupts.kill }));
  }
}
