import type { Pod, Provider } from "@podferry/core";
import type { FilePod, PodFiles } from "@podferry/manifest";
import { InputError } from "@podferry/manifest/input-error";
import type { StandaloneNetwork } from "@podferry/network/standalone";
import type { Interrupts } from "./interrupts.ts";
import type { Output, OutputOptions } from "./output.ts";
import { supervise } from "./supervise.ts";

/** What the downward API gives for `spec.nodeName`, unless the file names a node. */
const NODE_NAME = "podferry";

/** What the pods and Jobs of one `podferry run` share. */
export interface Run {
  readonly provider: Provider;
  readonly files: PodFiles;
  readonly network: StandaloneNetwork | undefined;
  readonly options: OutputOptions;
  readonly interrupts: Interrupts;
}

interface Start extends Pick<FilePod, "pod" | "locate"> {
  readonly output: Output;
  readonly isOneOfSeveral: boolean;
  readonly gangSize?: number;
}

/** Resolves once the backend has the pod, and throws if that refuses it. Call the result to follow the pod to its end. */
export async function startPod(run: Run, start: Start): Promise<(interrupts: Interrupts) => Promise<Pod>> {
  const { provider, files, network } = run;
  const { locate, output, isOneOfSeveral, gangSize } = start;
  const pod = { ...start.pod, spec: { ...start.pod.spec, nodeName: start.pod.spec.nodeName ?? NODE_NAME } };
  const untilEnded = supervise(provider, pod, output, isOneOfSeveral);
  const { configMaps, secrets } = files;
  const result = await provider.create({ pod, configMaps, secrets, gangSize, network: network?.add(pod) });
  if (result.outcome === "refused") throw new InputError(...result.refusals.map(locate));
  if (result.outcome === "deleted") throw new Error("the backend takes a new pod for a deleted one");
  return untilEnded;
}
