import { type IdMap, newUserNamespace, type Step } from "@podferry/launcher";
import type { ParentNamespaces } from "../options.ts";

/** It nests in the namespace that has the pod's network or the job's memory. There the launcher needs no helper to write a map. */
export function becomeRoot(map: IdMap | undefined, parent: ParentNamespaces | undefined): Step[] {
  if (parent?.isShared) return [...parent.enter];
  return parent ? [...parent.enter, ...newUserNamespace(map && { ...map, helpers: undefined })] : newUserNamespace(map);
}
