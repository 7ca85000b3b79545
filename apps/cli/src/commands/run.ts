import { messageOf, type Provider, SetupError } from "@podferry/core";
import type { PodFiles } from "@podferry/manifest";
import { InputError } from "@podferry/manifest/input-error";
import { loadConfig } from "../config/load.ts";
import { EXIT } from "../exit.ts";
import { loadPods } from "../run/input.ts";
import { type Interrupts, listenForInterrupts } from "../run/interrupts.ts";
import { openNetwork } from "../run/network.ts";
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

  const { configMaps, secrets, services } = files;
  const pods = files.pods.map(({ pod, locate }) => ({
    pod: { ...pod, spec: { ...pod.spec, nodeName: pod.spec.nodeName ?? NODE_NAME } },
    locate,
  }));
  const isOneOfSeveral = pods.length > 1;
  const network = await openNetwork(
    provider,
    pods.map(({ pod }) => pod),
    services,
  );
  try {
    // The pods that were accepted before a refusal are removed with the state.
    const started = [];
    for (const { pod, locate } of pods) {
      const untilEnded = supervise(
        provider,
        pod,
        createOutput(options, isOneOfSeveral ? pod : undefined),
        isOneOfSeveral,
      );
      const result = await provider.create({ pod, configMaps, secrets, network: network?.networkOf(pod.metadata.uid) });
      if (result.outcome === "refused") throw new InputError(...result.refusals.map(locate));
      if (result.outcome === "deleted") throw new Error("the backend takes a new pod for a deleted one");
      const subject = isOneOfSeveral ? pod.metadata.name : "the pod";
      if (pod.spec.restartPolicy === "Always")
        note(`restartPolicy is Always, so ${subject} runs until you interrupt it`);
      started.push(untilEnded);
    }
    const ended = await Promise.all(started.map((untilEnded) => untilEnded(interrupts)));
    return ended.every(({ status }) => status?.phase === "Succeeded") ? EXIT.succeeded : EXIT.failed;
  } finally {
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
