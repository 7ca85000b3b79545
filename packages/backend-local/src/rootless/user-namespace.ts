import { type IdMap, newUserNamespace, type Step } from "@podferry/launcher";
import type { JobMemory } from "../options.ts";

/** In a job it nests in the namespace that has the job's memory. There the launcher needs no helper to write a map. */
export function becomeRoot(map: IdMap | undefined, memory: JobMemory | undefined): Step[] {
  return memory ? [...memory.enter, ...newUserNamespace(map && { ...map, helpers: undefined })] : newUserNamespace(map);
}
