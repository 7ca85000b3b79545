import { join } from "node:path";
import { joinNamespace } from "@podferry/launcher";
import { readTextIfPresent } from "@podferry/system/files";
import type { ParentNamespaces } from "../options.ts";
import { isAlive, type ProcessId } from "../processes/process-tree.ts";

/** Names the launcher that holds the pod's network. A sandbox without it is on the machine's. */
export const NETWORK_FILE = "network";

export function holderOf(sandboxDir: string): (ProcessId & { readonly ip: string }) | undefined {
  const text = readTextIfPresent(join(sandboxDir, NETWORK_FILE));
  return text === undefined ? undefined : JSON.parse(text);
}

/** It throws where the holder has gone, since the container would otherwise start in a stranger's network. */
export function networkOf(sandboxDir: string): ParentNamespaces | undefined {
  const holder = holderOf(sandboxDir);
  if (!holder) return undefined;
  if (!isAlive(holder)) throw new Error("the pod's network is gone");
  return { pid: holder.pid, enter: ["user", "mnt", "net"].map((kind) => joinNamespace(holder.pid, kind)) };
}
