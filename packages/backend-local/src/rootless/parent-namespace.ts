import { type IdMap, newUserNamespace, type Step } from "@podferry/launcher";
import type { LocalRuntimeOptions } from "../options.ts";
import { isRoot, keepOwnIds } from "../user.ts";
import { findIdMap, requireLauncher } from "./namespaces.ts";

/** Every id keeps its number, so that a container's map holds inside as it would outside. */
function keepIds(map: IdMap): Step[] {
  const same = (ranges: IdMap["uids"]): IdMap["uids"] => ranges.map((range) => ({ ...range, inside: range.outside }));
  return newUserNamespace({ ...map, uids: same(map.uids), gids: same(map.gids) });
}

/** The ways to a user namespace for containers to nest in, the best first. */
export function parentChoices({ subordinateIds }: LocalRuntimeOptions): Step[][] {
  const idMap = isRoot() || subordinateIds === false ? undefined : findIdMap();
  return [...(idMap ? [keepIds(idMap)] : []), keepOwnIds()];
}

/** The host's programs run without it. */
export function launcherIfBuilt(options: LocalRuntimeOptions): string | undefined {
  try {
    return requireLauncher(options);
  } catch {
    return undefined;
  }
}
