import type { InstanceSpec } from "@podferry/core";
import { DEFAULT_PATH, describeMissing, findCommand } from "../processes/find-command.ts";
import { CannotStart, type Surroundings } from "./launcher.ts";

const GPU_VARIABLES = [
  "CUDA_VISIBLE_DEVICES",
  "CUDA_DEVICE_ORDER",
  "NVIDIA_VISIBLE_DEVICES",
  "ROCR_VISIBLE_DEVICES",
  "HIP_VISIBLE_DEVICES",
  "GPU_DEVICE_ORDINAL",
  "ZE_AFFINITY_MASK",
];

export interface ImageCommand {
  readonly entrypoint: readonly string[];
  readonly cmd: readonly string[];
}

export function commandOf({ command, args }: InstanceSpec, image?: ImageCommand): readonly string[] {
  const argv = command?.length
    ? [...command, ...(args ?? [])]
    : [...(image?.entrypoint ?? []), ...(args?.length ? args : (image?.cmd ?? []))];
  if (argv.length === 0) throw new Error("no command specified");
  return argv;
}

/** The vendors whose GPUs the container asks for, such as `nvidia.com`. */
export function gpuVendors({ container }: InstanceSpec): string[] {
  const asked = Object.entries({ ...container.resources?.requests, ...container.resources?.limits });
  return asked.flatMap(([name, count]) => (/\/(gpu|mig-)/.test(name) && Number(count) > 0 ? name.split("/", 1) : []));
}

/** The pod's variables over `defaults`. The scheduler's choice of GPUs is all that comes from podferry's own. */
export function environmentOf(
  spec: InstanceSpec,
  defaults: Readonly<Record<string, string>>,
  gpus: boolean | undefined,
): Surroundings["env"] {
  const env = new Map(Object.entries({ HOSTNAME: spec.sandbox.hostname, ...defaults }));
  if (spec.container.tty) env.set("TERM", "xterm");
  for (const name of gpus && gpuVendors(spec).length > 0 ? GPU_VARIABLES : []) {
    const value = process.env[name];
    if (value !== undefined) env.set(name, value);
  }
  return [...new Map([...env, ...spec.env])];
}

export function searchPathOf({ env }: Surroundings): string {
  return env.find(([name]) => name === "PATH")?.[1] ?? DEFAULT_PATH;
}

export function requireCommand(surroundings: Surroundings, [name = ""]: readonly string[], root?: string): void {
  const found = findCommand(name, { searchPath: searchPathOf(surroundings), cwd: surroundings.cwd, root });
  if (found === undefined) throw new CannotStart(describeMissing(name));
}
