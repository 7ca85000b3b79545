import type { PodFiles } from "@podferry/manifest";
import type { Config } from "../config/load.ts";
import { EXIT } from "../exit.ts";
import { showActivity } from "../print/activity.ts";
import type { OutputOptions } from "../print/output.ts";
import { RunPrinter } from "../print/run-printer.ts";
import { createTerminalLogger, note } from "../print/terminal.ts";
import { startSupervisor } from "../runs/background.ts";
import { defineRun } from "../runs/define-run.ts";
import { type RunDefinition, RunState } from "../runs/record.ts";
import { RunDir } from "../runs/run-dir.ts";
import { supervise } from "../runs/supervise.ts";
import { openProvider, Supervisor } from "../runs/supervisor.ts";
import { errorOf } from "./failure.ts";
import { deleteOnInterrupts, listenForInterrupts } from "./interrupts.ts";

/** This process is the run's supervisor, until it has to leave. */
export async function runInForeground(
  config: Config,
  files: PodFiles,
  claims: RunDefinition["claims"],
  options: OutputOptions & { readonly rm?: boolean },
): Promise<number> {
  const log = await createTerminalLogger();
  const dir = RunDir.make(config.stateDir);
  const interrupts = listenForInterrupts(() => {
    const stored = dir.readState();
    if (stored && !stored.run.hasEnded) startSupervisor(dir);
    note("leaving; the run goes on in the background");
    process.exit(EXIT.failed);
  });
  const provider = await openProvider(dir, config, claims, log).catch(async (error: unknown) => {
    await dir.remove();
    throw error;
  });
  const state = new RunState(await defineRun(dir, config, files, { claims, createdAtMs: Date.now() }));
  const supervisor = new Supervisor(dir, state, provider, log);
  const workloads = [...state.workloads.keys()];
  const printer = new RunPrinter(state, supervisor.pods, options);
  const stopShowing = showActivity(state, workloads);
  deleteOnInterrupts(interrupts, workloads, (deletion) => supervisor.delete(deletion));
  const endless = files.pods.find(({ pod }) => pod.spec.restartPolicy === "Always")?.pod;
  if (endless)
    note(
      `restartPolicy is Always, so ${workloads.length > 1 ? endless.metadata.name : "the pod"} runs until you interrupt it`,
    );

  await supervise(supervisor).finally(stopShowing);
  await printer.drained();
  if (options.rm || state.pods.size === 0) await dir.remove();
  if (state.run.failure) throw errorOf(state.run.failure, files);
  return workloads.every((it) => state.hasSucceeded(it)) && !interrupts.stop.aborted ? EXIT.succeeded : EXIT.failed;
}
