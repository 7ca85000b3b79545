import { lstatSync, readlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { SetupError } from "@podferry/core";
import { ifPossible } from "@podferry/system/if-possible";

export const DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

const MAX_LINKS = 40;

/** The same path with no link in it, as a process whose root is `root` would follow them. */
export function resolveUnder(root: string, path: string): string {
  const pending = path.split("/");
  let reached = "/";
  for (let links = 0; pending.length > 0; ) {
    reached = join(reached, pending.shift() ?? "");
    if (!lstatSync(root + reached, { throwIfNoEntry: false })?.isSymbolicLink()) continue;
    if (++links > MAX_LINKS) throw new Error(`${path}: too many levels of symbolic links`);
    const target = readlinkSync(root + reached);
    pending.unshift(...target.split("/"));
    reached = target.startsWith("/") ? "/" : dirname(reached);
  }
  return reached;
}

function isExecutable(root: string, path: string): boolean {
  const stats = ifPossible(() => lstatSync(root + resolveUnder(root, path), { throwIfNoEntry: false }));
  return stats?.isFile() === true && (stats.mode & 0o111) !== 0;
}

interface Lookup {
  readonly searchPath: string;
  readonly cwd: string;
  /** A container's root, as this process sees it. */
  readonly root?: string;
}

function candidatesFor(command: string, { searchPath, cwd }: Lookup): string[] {
  const directories = command.includes("/") ? [""] : searchPath.split(":");
  return directories.map((directory) => resolve(cwd, directory, command));
}

export function findCommand(command: string, lookup: Lookup): string | undefined {
  return candidatesFor(command, lookup).find((path) => isExecutable(lookup.root ?? "", path));
}

/** In the words of a kubelet's runtime. */
export function describeMissing(command: string): string {
  const why = command.includes("/") ? "no such executable file" : "executable file not found in $PATH";
  return `exec: ${JSON.stringify(command)}: ${why}`;
}

/** One of the host's own programs. The system's comes first, because containers see only that. */
export function findTool(name: string): string | undefined {
  return findCommand(name, { searchPath: `/usr/bin:/bin:${process.env.PATH ?? ""}:/usr/local/bin`, cwd: "/" });
}

export function requireTool(name: string, fromPackage: string): string {
  const path = findTool(name);
  if (path === undefined) throw new SetupError(`${name} was not found`, `install ${fromPackage}`);
  return path;
}
