import { readlinkSync } from "node:fs";
import { requireTool } from "../processes/find-command.ts";

const NAMESPACES = { user: "--user", mnt: "--mount", pid: "--pid", uts: "--uts", ipc: "--ipc" };

export const DROP_CAPABILITIES = ["--no-new-privs", "--bounding-set=-all", "--inh-caps=-all"];

/** Joins the root and every namespace that `pid` does not already share with us. */
export function enterNamespaces(pid: number): string[] {
  const flags = Object.entries(NAMESPACES).flatMap(([kind, flag]) =>
    readlinkSync(`/proc/${pid}/ns/${kind}`) === readlinkSync(`/proc/self/ns/${kind}`) ? [] : [flag],
  );
  return [requireTool("nsenter", "util-linux"), `--target=${pid}`, ...flags, "--root", "--preserve-credentials", "--"];
}
