export interface User {
  readonly uid: number;
  readonly gid: number;
  readonly groups: readonly number[];
}

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}
