import { hasStartedAny, isTerminal } from "@podferry/core/status";
import type { PodFiles } from "@podferry/manifest";
import type { Config } from "../config/load.ts";
import { EXIT } from "../exit.ts";
import { showActivity } from "../print/activity.ts";
import { describeEvent, isNotable } from "../print/output.ts";
import { note, print } from "../print/terminal.ts";
import { defineRun } from "../runs/define-run.ts";
import { OpenRun } from "../runs/open-run.ts";
import { kindAndName, type PodRecord, type RunDefinition, type RunState } from "../runs/record.ts";
import { RunDir } from "../runs/run-dir.ts";
import { errorOf } from "./failure.ts";
import { deleteOnInterrupts, listenForInterrupts } from "./interrupts.ts";

function isSubmitted({ status, jobId, events }: PodRecord): boolean {
  return (
    jobId !== undefined ||
    hasStartedAny(status) ||
    isTerminal(status) ||
    events.some(({ reason }) => reason === "JobSubmitted")
  );
}

function isHeldUp({ status, events }: PodRecord): boolean {
  const isWarned = events.some(({ type, reason }) => type === "Warning" && reason !== "UnsupportedField");
  return isWarned || status?.reason === "JobLimitReached";
}

/** At a batch site, once the pods would go on without this machine, or it is clear that they will not soon. */
function hasBegun(state: RunState): boolean {
  const hasPods = state.workloads.every(({ endedAtMs }, workload) => endedAtMs || state.podsOf(workload).length > 0);
  const isSettled = (pod: PodRecord): unknown => (state.run.isQueued ? isSubmitted(pod) || isHeldUp(pod) : pod.status);
  return hasPods && [...state.pods.values()].reverse().every(isSettled);
}

export async function runDetached(config: Config, files: PodFiles, claims: RunDefinition["claims"]): Promise<number> {
  const dir = RunDir.make(config.stateDir);
  const run = new OpenRun(dir, await defineRun(dir, config, files, { claims, createdAtMs: Date.now() }));
  const { state } = run;
  const workloads = [...state.workloads.keys()];
  const interrupts = listenForInterrupts(() => process.exit(EXIT.failed));
  const stopShowing = showActivity(state, workloads, { hasLines: false });
  try {
    await run.track({ catchesUp: false });
    deleteOnInterrupts(interrupts, workloads, (deletion) => run.delete(deletion));
    await run.until(() => !interrupts.stop.aborted && hasBegun(state), { everyMs: 20 });
  } finally {
    stopShowing();
    run.close();
  }
  const failure = state.run.failure ?? (run.problem === undefined ? undefined : { message: run.problem });
  if (failure && state.pods.size === 0) await dir.remove();
  if (failure) throw errorOf(failure, files);
  if (interrupts.stop.aborted) return EXIT.failed;

  const pods = [...state.pods.values()];
  const told = pods.flatMap(({ events }) => events.filter(isNotable));
  for (const line of [
    ...new Set(told.map((it) => (it.type === "Warning" ? `warning: ${describeEvent(it)}` : it.message))),
  ].slice(0, 20))
    note(line);
  const left = state.run.isQueued ? pods.filter((pod) => !isSubmitted(pod)).length : 0;
  if (left > 0)
    note(`${left} of ${pods.length} pods are not submitted yet, and will be only while this machine is awake`);
  for (const workload of files.pods) print(`${kindAndName(workload)}\n`);
  return EXIT.succeeded;
}
