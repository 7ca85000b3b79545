import type { ContainerRuntime } from "@podferry/core";
import { processes } from "../processes/process-table.ts";
import { killSession, type ProcessId } from "../processes/process-tree.ts";

/** A shim's `$0`. Like a label on a container, it tells whose the shim is when its directory no longer does. */
export function shimName(ownerId = "", podUid = ""): string {
  return `podferry-shim:${ownerId}:${podUid}`;
}

function shimsOf(ownerId: string): (ProcessId & { readonly podUid: string })[] {
  const prefix = shimName(ownerId);
  return processes.all().flatMap((info) => {
    const name = info.leader === info.pid ? processes.commandLine(info.pid).split("\0")[3] : undefined;
    return name?.startsWith(prefix) ? [{ ...info, podUid: name.slice(prefix.length) }] : [];
  });
}

/** Lets the engine find and remove containers whose records are lost. */
export function withUnrecordedPods(runtime: ContainerRuntime, ownerId: string): ContainerRuntime {
  let found: ReturnType<typeof shimsOf> = [];
  return {
    ...runtime,
    async listPods() {
      found = shimsOf(ownerId);
      return [...new Set(found.map(({ podUid }) => podUid))];
    },
    async removePod(podUid) {
      for (const shim of found) if (shim.podUid === podUid) killSession(shim);
      await runtime.removePod(podUid);
    },
  };
}
