import type { Step } from "@podferry/launcher";

export interface User {
  readonly uid: number;
  readonly gid: number;
  readonly groups: readonly number[];
}

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

/** Gives the right to mount, and changes no id. */
export function keepOwnIds(): Step[] {
  return isRoot() ? [] : [["map-self", process.geteuid?.() ?? 0, process.getegid?.() ?? 0]];
}
