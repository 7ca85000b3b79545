import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type Mount, SetupError } from "@podferry/core";
import { requireTool } from "../processes/find-command.ts";

const INSIDE = "/.podferry";

/** A few of the host's programs, with their loader and libraries, so that they run in any image, even an empty one. */
interface HostToolkit {
  readonly mounts: readonly Mount[];
  /** Goes before a tool's path. */
  readonly loader: readonly string[];
  pathOf(tool: string): string;
}

export function hasToolkit(pid: number): boolean {
  try {
    return readFileSync(`/proc/${pid}/mounts`, "utf8").includes(`${INSIDE}/`);
  } catch {
    return false;
  }
}

/** `tools` maps each program to the package that has it. */
export function hostToolkit(tools: Readonly<Record<string, string>>): HostToolkit {
  const files = new Map<string, string>();
  let loader: string | undefined;
  for (const [name, fromPackage] of Object.entries(tools)) {
    const path = requireTool(name, fromPackage);
    files.set(name, path);
    const listing = spawnSync(path, ["--version"], { encoding: "utf8", env: { LD_TRACE_LOADED_OBJECTS: "1" } }).stdout;
    for (const [, library, file = ""] of listing.matchAll(/^\s*(?:(\S+) => )?(\/\S+) \(0x/gm)) {
      files.set(basename(library ?? file), file);
      if (/^ld(64|-linux)/.test(basename(file))) loader = basename(file);
    }
  }
  if (loader === undefined)
    throw new SetupError("the apptainer launcher needs a host with glibc", "set backend.launcher to bubblewrap");
  return {
    mounts: [...files].map(([name, source]) => ({ source, target: join(INSIDE, name), readOnly: true })),
    loader: [join(INSIDE, loader), "--library-path", INSIDE],
    pathOf: (tool) => join(INSIDE, tool),
  };
}
