/** The launcher's steps that give a process its user and capabilities: the container's first, and each exec. */
import type { InstanceSpec } from "@podferry/core";
import { joinNamespace, optional, type Step } from "@podferry/launcher";
import type { User } from "../user.ts";
import type { Namespaces } from "./namespaces.ts";

/** containerd's default set, by number. They hold only within the container's user namespace. */
const CAPABILITIES: Readonly<Record<string, number>> = {
  CHOWN: 0,
  DAC_OVERRIDE: 1,
  FOWNER: 3,
  FSETID: 4,
  KILL: 5,
  SETGID: 6,
  SETUID: 7,
  SETPCAP: 8,
  NET_BIND_SERVICE: 10,
  NET_RAW: 13,
  SYS_CHROOT: 18,
  MKNOD: 27,
  AUDIT_WRITE: 29,
  SETFCAP: 31,
};

export interface Identity {
  readonly ids: Namespaces["ids"];
  readonly user: User;
  readonly capabilities: readonly string[];
  readonly noNewPrivileges: boolean;
}

const normalized = (name: string): string => name.toUpperCase().replace(/^CAP_/, "");

/** Any other would let a container undo its own mounts, or means nothing without root. */
export const canAdd = (name: string): boolean => Object.hasOwn(CAPABILITIES, normalized(name));

export function capabilitiesOf({ capabilities }: InstanceSpec["security"]): string[] {
  const [added, dropped] = [capabilities?.add?.map(normalized) ?? [], capabilities?.drop?.map(normalized) ?? []];
  return Object.keys(CAPABILITIES).filter(
    (name) => !dropped.includes(name) && (added.includes(name) || !dropped.includes("ALL")),
  );
}

/** Taken outside the container. The emulator ends with `lifeline`, where 0 is the launcher. */
export function startEmulator({ ids, user, capabilities }: Identity, lifeline: number): Step[] {
  if (ids !== "emulated") return [];
  const may = ["SETUID", "SETGID"].map((name) => Number(capabilities.includes(name)));
  return [["emulator", lifeline, ...may, user.uid, user.gid, ...user.groups]];
}

/** With one id, a user other than root lives in a nested user namespace, which an exec joins through `firstPid`. */
export function takeIdentity(identity: Identity, firstPid: number | undefined, leavesKeys: boolean): Step[] {
  const { ids, user, capabilities, noNewPrivileges } = identity;
  const mask = capabilities.reduce((sum, name) => sum + 2 ** (CAPABILITIES[name] ?? 0), 0);
  const nest: Step = firstPid === undefined ? ["map-self", user.uid, user.gid] : joinNamespace(firstPid, "user");
  const steps: (Step | false)[] = [
    ["share-stdio"],
    leavesKeys && optional(["keyring"]),
    ids === "emulated" && ["emulate", Number(user.uid === 0 && capabilities.includes("CHOWN"))],
    ids !== "real" && user.uid !== 0 && nest,
    ["capabilities", mask],
    ids === "real" && ["ids", user.uid, user.gid, ...user.groups],
    noNewPrivileges && ["no-new-privs"],
  ];
  return steps.filter((step) => step !== false);
}
