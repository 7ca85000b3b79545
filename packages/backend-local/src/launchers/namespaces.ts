import { readlinkSync } from "node:fs";
import type { ParentNamespaces } from "../options.ts";
import { requireTool } from "../processes/find-command.ts";

const NAMESPACES = { user: "--user", mnt: "--mount", pid: "--pid", uts: "--uts", ipc: "--ipc" };

export const DROP_CAPABILITIES = ["--no-new-privs", "--bounding-set=-all", "--inh-caps=-all"];

/** Joins every namespace that `pid` does not already share with us. The root comes with the mounts. */
export function enterNamespaces(pid: number, kinds: Readonly<Record<string, string>> = NAMESPACES): string[] {
  const flags = Object.entries(kinds).flatMap(([kind, flag]) =>
    readlinkSync(`/proc/${pid}/ns/${kind}`) === readlinkSync(`/proc/self/ns/${kind}`) ? [] : [flag],
  );
  return [requireTool("nsenter", "util-linux"), `--target=${pid}`, ...flags, "--preserve-credentials", "--"];
}

export function enterParent(parent: ParentNamespaces | undefined): string[] {
  return parent ? enterNamespaces(parent.pid, { ...NAMESPACES, net: "--net" }) : [];
}
