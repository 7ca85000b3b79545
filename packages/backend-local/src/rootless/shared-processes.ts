import type { InstanceSpec } from "@podferry/core";
import { securityOf } from "@podferry/core/resolve";
import { containersOf } from "@podferry/core/spec";
import { type Step, withIds } from "@podferry/launcher";
import { singleflight } from "@podferry/system/singleflight";
import type { LocalRuntimeOptions, ParentNamespaces } from "../options.ts";
import { pauseOf, startPause } from "../sandbox/pause.ts";
import type { Namespaces } from "./namespaces.ts";
import { becomeRoot } from "./user-namespace.ts";

/** How a container comes into a PID namespace that is not its own. Only in that one's user namespace can it mount /proc. */
export interface SharedProcesses {
  readonly parent: ParentNamespaces;
  readonly joinPid: Step;
}

function joining(namespace: string, parent: ParentNamespaces | undefined): SharedProcesses {
  const enter: Step[] = [...(parent?.enter ?? []), ["join-owner", namespace]];
  return {
    parent: { pid: parent?.pid ?? 0, enter, isShared: true },
    joinPid: ["join", namespace, "/proc/self/ns/pid"],
  };
}

const starting = new Map<string, Promise<number>>();

/** Nothing for a container with a PID namespace of its own. `targetPid` is that of an ephemeral container's target. */
export async function sharedProcessesOf(
  { sandbox: { pod, dir } }: InstanceSpec,
  targetPid: number | undefined,
  parent: ParentNamespaces | undefined,
  { launcher, idMap }: Namespaces,
  { inJob = false }: LocalRuntimeOptions,
): Promise<SharedProcesses | undefined> {
  if (targetPid !== undefined) return joining(`/proc/${targetPid}/ns/pid`, parent);
  if (!pod.spec.shareProcessNamespace) return undefined;
  const all = containersOf(pod).map(({ container }) => securityOf(pod, container));
  const uids = all.flatMap(({ runAsUser }) => runAsUser ?? []);
  // `fsGroup` first, so that it gets the id that the pod's volumes were given.
  const gids = [...all.flatMap(({ groups }) => groups), ...all.flatMap(({ runAsGroup }) => runAsGroup ?? [])];
  const enter = becomeRoot(idMap && withIds(idMap, uids, gids), parent);
  const pid = pauseOf(dir) ?? (await singleflight(starting, dir, () => startPause(launcher, dir, enter, inJob)));
  return joining(`/proc/${pid}/ns/pid_for_children`, parent);
}
