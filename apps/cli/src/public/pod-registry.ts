import { join } from "node:path";
import type { BackendContext } from "@podferry/core";
import { type PodHandle, type PodStore, PodRegistry as Registry, type StatusCache } from "@podferry/provider-kit";

type Calls = "pods" | "adopt" | "create" | "update" | "delete" | "forget" | "withPod" | "close";

/** The part of podferry's own registry that is kept for good. */
export interface PodRegistry<Entry extends object, Handle extends PodHandle>
  extends Pick<Registry<Entry, Handle>, Calls> {
  readonly store: Pick<PodStore<Entry>, "create" | "append" | "writeInput" | "removeInput">;
  readonly statuses: Pick<StatusCache, "publish" | "announce" | "watch">;
}

/** It keeps its files under `backend/registry/` in the state directory. */
export function openPodRegistry<Entry extends object, Handle extends PodHandle>(
  context: BackendContext,
): Promise<PodRegistry<Entry, Handle>> {
  return Registry.open(join(context.stateDir, "backend", "registry"), { log: context.log });
}
