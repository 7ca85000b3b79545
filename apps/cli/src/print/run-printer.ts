import type { PodEvent, Provider } from "@podferry/core";
import { hasStartedAny } from "@podferry/core/status";
import { isSweep, type PodRecord, type RunState, sizeOf } from "../runs/record.ts";
import { ContainerLogs } from "./container-logs.ts";
import { outcomeOf } from "./job-summary.ts";
import { createOutput, isNotable, type Output, type OutputOptions } from "./output.ts";
import { note, write } from "./terminal.ts";

interface Printed {
  readonly output: Output;
  readonly logs: ContainerLogs;
  /** Empty if it is the run's only pod. */
  readonly name: string;
  last: Partial<PodRecord>;
}

/** Tells what the pods of a run do, and copies their output. */
export class RunPrinter {
  readonly #pods = new Map<string, Printed>();
  readonly #told = new Set<string>();
  /** By workload. */
  readonly #endings = new Map<number, Promise<unknown>>();

  constructor(
    private readonly state: RunState,
    private readonly source: Pick<Provider, "logs">,
    private readonly options: OutputOptions,
  ) {
    state.onChange((change) => {
      if ("pod" in change) this.#changed(state.pods.get(change.pod) as PodRecord);
      else if ("event" in change) this.#event(change.event);
      else if ("workload" in change && change.set.endedAtMs && !state.run.failure && state.workloadOf(change).job)
        this.#afterOutput(change.workload, Promise.resolve(), () => note(outcomeOf(state, change.workload)));
    });
  }

  async drained(): Promise<void> {
    await Promise.all(this.#endings.values());
  }

  #afterOutput(workload: number, drained: Promise<void>, tell: () => void): void {
    this.#endings.set(workload, Promise.all([this.#endings.get(workload), drained]).then(tell));
  }

  #printedOf(pod: PodRecord): Printed {
    const known = this.#pods.get(pod.uid);
    if (known) return known;
    const { state, options } = this;
    const { job } = state.workloadOf(pod);
    const isOneOfSeveral = state.workloads.length > 1 || (job && sizeOf(job) > 1) || pod.number > 0;
    const name = isOneOfSeveral ? pod.name : "";
    const logs = new ContainerLogs(
      this.source,
      (lines) => write(process.stderr, lines),
      new AbortController().signal,
      name && `${name}/`,
    );
    const printed = { output: createOutput(options, name, isSweep(job)), logs, name, last: {} };
    this.#pods.set(pod.uid, printed);
    return printed;
  }

  #event(event: PodEvent): void {
    const pod = this.state.pods.get(event.uid);
    if (!pod) return;
    const { output } = this.#printedOf(pod);
    // What the template has, or what holds up a whole sweep, is the same for each pod.
    const key = `${pod.workload} ${event.reason} ${event.message}`;
    if (event.reason === "UnsupportedField" || output.isQuiet) {
      if (!isNotable(event)) return;
      if (this.#told.has(key)) return;
      this.#told.add(key);
    }
    output.event(event);
  }

  #changed(pod: PodRecord): void {
    const printed = this.#printedOf(pod);
    const { output, logs, name, last } = printed;
    const { jobId, deletion, status, endedAtMs } = pod;
    printed.last = pod;
    if (last.endedAtMs !== undefined) return;
    const tell = output.isQuiet ? (): void => {} : note;
    if (jobId !== undefined && jobId !== last.jobId) tell(`${name && `${name} `}submitted as job ${jobId}`);
    if (deletion && deletion !== last.deletion) {
      const [subject, grace] = [name || "the pod", deletion.gracePeriodSeconds];
      tell(grace > 0 ? `stopping ${subject}, within ${grace} s; interrupt again to kill it` : `killing ${subject}`);
    }
    if (status && (status !== last.status || deletion !== last.deletion)) {
      const object = this.state.objectOf(pod);
      output.changed(object);
      logs.changed(object);
    }
    if (endedAtMs === undefined || (pod.isRemoved && !hasStartedAny(status))) return;
    this.#afterOutput(pod.workload, logs.drained(), () => output.ended(this.state.objectOf(pod)));
  }
}
