import { tmpdir, userInfo } from "node:os";
import { messageOf, SetupError } from "@podferry/core";
import {
  findLauncher,
  holdPlan,
  type IdMap,
  identityRanges,
  mountNew,
  NAMESPACE,
  NEW_MOUNT_NAMESPACE,
  NOT_BUILT_FIX,
  ownArchitecture,
  type Step,
  subordinateRanges,
} from "@podferry/launcher";
import { readTextIfPresent } from "@podferry/system/files";
import { ifPossible } from "@podferry/system/if-possible";
import type { LocalRuntimeOptions } from "../options.ts";
import { findTool } from "../processes/find-command.ts";
import { isRoot } from "../user.ts";
import { mountOverlay } from "./root-steps.ts";
import { becomeRoot } from "./user-namespace.ts";

/** What this machine lets the launcher do. */
export interface Namespaces {
  readonly launcher: string;
  /** `emulated` and `single` have one real id. Under `single` a container cannot even appear to change it. */
  readonly ids: "real" | "emulated" | "single";
  readonly idMap?: IdMap;
  readonly canOverlay: boolean;
}

export function requireLauncher({ launcherFile }: LocalRuntimeOptions): string {
  const file = launcherFile?.(ownArchitecture()) ?? findLauncher();
  if (!file) throw new SetupError(`podferry's launcher has not been built for ${ownArchitecture()}`, NOT_BUILT_FIX);
  return file;
}

export function findIdMap(): IdMap | undefined {
  const read = (path: string): string => readTextIfPresent(path) ?? "";
  if (isRoot()) {
    const [uids, gids] = [identityRanges(read("/proc/self/uid_map")), identityRanges(read("/proc/self/gid_map"))];
    return uids && gids && { uids, gids };
  }
  const [uid, gid] = [findTool("newuidmap"), findTool("newgidmap")];
  if (!uid || !gid) return undefined;
  const names = [ifPossible(() => userInfo().username) ?? process.env.USER ?? "", String(process.getuid?.())];
  const uids = subordinateRanges(read("/etc/subuid"), names, process.getuid?.() ?? 0);
  const gids = subordinateRanges(read("/etc/subgid"), names, process.getgid?.() ?? 0);
  return uids && gids && { uids, gids, helpers: { uid, gid } };
}

/** Sets up as much of a container as needs no image, on a tmpfs that nobody else sees. */
function trialOf({ ids, idMap, canOverlay }: Omit<Namespaces, "launcher">, { memory }: LocalRuntimeOptions): Step[] {
  return [
    ...becomeRoot(idMap, memory),
    ...NEW_MOUNT_NAMESPACE,
    ["chdir", tmpdir()],
    mountNew("tmpfs", ".", 0),
    ["chdir", tmpdir()],
    ...(ids === "emulated" ? [["emulator", 0, 1, 1, 0, 0] as const] : []),
    ["unshare", NAMESPACE.pid | NAMESPACE.uts | NAMESPACE.ipc],
    ["supervise", 0],
    ...["lower", "upper", "work", "root"].map((name): Step => ["directory", name]),
    ...(canOverlay ? mountOverlay(["lower"]) : []),
    mountNew("proc", "root", 0),
    ...(ids === "emulated" ? [["emulate", 1] as const] : []),
  ];
}

/** The best that works. On most machines that is the first trial. */
export async function probeNamespaces(options: LocalRuntimeOptions): Promise<Namespaces> {
  const launcher = requireLauncher(options);
  const idMap = options.subordinateIds === false ? undefined : findIdMap();
  const choices = [
    ...(idMap ? [{ ids: "real", idMap } as const] : []),
    { ids: "emulated" },
    { ids: "single" },
  ] as const;
  let problem: unknown;
  for (const choice of choices) {
    for (const canOverlay of [true, false]) {
      try {
        (await holdPlan(launcher, trialOf({ ...choice, canOverlay }, options))).stdin?.destroy();
        return { launcher, ...choice, canOverlay };
      } catch (error) {
        problem = error;
      }
    }
  }
  throw new SetupError(
    `user namespaces do not work here (${messageOf(problem)})`,
    "allow unprivileged user namespaces (sysctl user.max_user_namespaces; on Ubuntu, kernel.apparmor_restrict_unprivileged_userns), or install a setuid Apptainer",
  );
}
