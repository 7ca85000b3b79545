import { messageOf, type Provider, SetupError } from "@podferry/core";
import type { FilePod, PodFiles } from "@podferry/manifest";
import { loadConfig } from "../config/load.ts";
import { EXIT } from "../exit.ts";
import { watchHealth } from "../run/health.ts";
import { loadPods } from "../run/input.ts";
import { type Interrupts, listenForInterrupts } from "../run/interrupts.ts";
import { openNetwork } from "../run/network.ts";
import { createTerminalLogger, note } from "../run/note.ts";
import { createOutput, type OutputOptions } from "../run/output.ts";
import { openPrivateState } from "../run/private-state.ts";
import { type Run, startPod } from "../run/start-pod.ts";

export interface RunOptions extends OutputOptions {
  readonly config?: string;
  readonly backend?: string;
}

/** Resolves once the backend has the pod, or the Job's first. The result follows it, and says whether it succeeded. */
async function begin(run: Run, source: FilePod): Promise<() => Promise<boolean>> {
  const { pod, job } = source;
  if (job) {
    const jobRun = new (await import("../run/run-job.ts")).JobRun(run, source, job);
    await jobRun.begin();
    return () => jobRun.untilEnded();
  }
  const isOneOfSeveral = run.files.pods.length > 1;
  const output = createOutput(run.options, isOneOfSeveral ? pod : undefined);
  const untilEnded = await startPod(run, { ...source, output, isOneOfSeveral });
  if (pod.spec.restartPolicy === "Always")
    note(`restartPolicy is Always, so ${isOneOfSeveral ? pod.metadata.name : "the pod"} runs until you interrupt it`);
  return async () => (await untilEnded(run.interrupts)).status?.phase === "Succeeded";
}

async function runPods(
  provider: Provider,
  files: PodFiles,
  options: RunOptions,
  interrupts: Interrupts,
): Promise<number> {
  const health = await provider.health();
  if (!health.reachable) {
    throw new SetupError(`the backend is unreachable: ${health.cause}`, "podferry doctor checks it step by step");
  }
  if (interrupts.stop.aborted) return EXIT.failed;

  const pods = files.pods.map(({ pod }) => pod);
  const network = await openNetwork(provider, pods, files.services);
  const stopWatchingHealth = watchHealth(provider);
  try {
    // The pods that were accepted before a refusal are removed with the state.
    const begun = [];
    for (const source of files.pods) begun.push(await begin({ provider, files, network, options, interrupts }, source));
    const outcomes = await Promise.all(begun.map((untilEnded) => untilEnded()));
    // A container that exits 0 on SIGTERM has not done its work.
    return outcomes.every(Boolean) && !interrupts.stop.aborted ? EXIT.succeeded : EXIT.failed;
  } finally {
    stopWatchingHealth();
    network?.close();
  }
}

export async function run(paths: readonly string[], options: RunOptions): Promise<number> {
  const config = await loadConfig(options.config, options.backend);
  const files = await loadPods(paths);
  const interrupts = listenForInterrupts();
  const state = await openPrivateState(config, await createTerminalLogger());
  try {
    return await runPods(state.provider, files, options, interrupts);
  } finally {
    await state.discard().catch((error: unknown) => note(`the next run will finish cleaning up: ${messageOf(error)}`));
  }
}
