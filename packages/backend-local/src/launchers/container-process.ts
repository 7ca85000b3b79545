import type { InstanceSpec } from "@podferry/core";
import type { ImageConfig } from "@podferry/images";
import { allotGpus } from "../gpus/allot.ts";
import type { LocalRuntimeOptions } from "../options.ts";
import { DEFAULT_PATH, describeMissing, findCommand } from "../processes/find-command.ts";
import { CannotStart, type ExecContext } from "./launcher.ts";

export function commandOf({ command, args }: InstanceSpec, image?: ImageConfig): readonly string[] {
  const argv = command?.length
    ? [...command, ...(args ?? [])]
    : [...(image?.entrypoint ?? []), ...(args?.length ? args : (image?.cmd ?? []))];
  if (argv.length === 0) throw new Error("no command specified");
  return argv;
}

/** The scheduler's choice of GPUs is all that comes from podferry's own environment. */
export function gpusOf(
  { sandbox, container }: InstanceSpec,
  { gpus, shareOf }: LocalRuntimeOptions,
): Record<string, string> | undefined {
  return gpus ? allotGpus(sandbox.pod, container, process.env, shareOf?.(sandbox.ref.podUid)?.gpus) : undefined;
}

/** The pod's variables over `defaults`, of which later ones win. */
export function environmentOf(spec: InstanceSpec, ...defaults: ExecContext["env"][]): ExecContext["env"] {
  const terminal: ExecContext["env"] = spec.container.tty ? [["TERM", "xterm"]] : [];
  const basics: ExecContext["env"] = [["PATH", DEFAULT_PATH], ["HOSTNAME", spec.sandbox.hostname], ...terminal];
  return [...new Map([...basics, ...defaults.flat(), ...spec.env])];
}

/** Adds to the end of search paths, so that a pod's own do not hide the GPU driver. */
export function extendPaths(env: ExecContext["env"], additions: Readonly<Record<string, string>>): ExecContext["env"] {
  const extended = new Map(env);
  for (const [name, dir] of Object.entries(additions))
    extended.set(name, [extended.get(name), dir].filter(Boolean).join(":"));
  return [...extended];
}

export function searchPathOf({ env }: ExecContext): string {
  return env.find(([name]) => name === "PATH")?.[1] ?? DEFAULT_PATH;
}

export function requireCommand(execContext: ExecContext, [name = ""]: readonly string[], root?: string): void {
  const found = findCommand(name, { searchPath: searchPathOf(execContext), cwd: execContext.cwd, root });
  if (found === undefined) throw new CannotStart(describeMissing(name));
}
