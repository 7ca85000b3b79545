import { messageOf, type Provider, SetupError } from "@podferry/core";
import type { PodFiles } from "@podferry/manifest";
import { InputError } from "@podferry/manifest/input-error";
import { loadConfig } from "../config/load.ts";
import { EXIT } from "../exit.ts";
import { loadPod } from "../run/input.ts";
import { type Interrupts, listenForInterrupts } from "../run/interrupts.ts";
import { createTerminalLogger, note } from "../run/note.ts";
import { createOutput, type OutputOptions } from "../run/output.ts";
import { openPrivateState } from "../run/private-state.ts";
import { supervise } from "../run/supervise.ts";

export interface RunOptions extends OutputOptions {
  readonly config?: string;
  readonly backend?: string;
}

/** What the downward API gives for `spec.nodeName`, unless the file names a node. */
const NODE_NAME = "podferry";

async function runPod(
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

  const pod = { ...files.pod, spec: { ...files.pod.spec, nodeName: files.pod.spec.nodeName ?? NODE_NAME } };
  const untilEnded = supervise(provider, pod, createOutput(options));
  const result = await provider.create({ pod, configMaps: files.configMaps, secrets: files.secrets });
  if (result.outcome === "refused") throw new InputError(...result.refusals.map(files.locate));
  if (result.outcome === "deleted") throw new Error("the backend takes a new pod for a deleted one");
  if (pod.spec.restartPolicy === "Always") note("restartPolicy is Always, so the pod runs until you interrupt it");
  const { status } = await untilEnded(interrupts);
  return status?.phase === "Succeeded" ? EXIT.succeeded : EXIT.failed;
}

export async function run(paths: readonly string[], options: RunOptions): Promise<number> {
  const config = await loadConfig(options.config, options.backend);
  const files = await loadPod(paths);
  const interrupts = listenForInterrupts();
  const state = await openPrivateState(config, await createTerminalLogger());
  try {
    return await runPod(state.provider, files, options, interrupts);
  } finally {
    await state.discard().catch((error: unknown) => note(`the next run will finish cleaning up: ${messageOf(error)}`));
  }
}
