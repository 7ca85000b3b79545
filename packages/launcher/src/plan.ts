/** One step of the launcher: its name and arguments. `native/plan.c` lists them, and each is described where it is written. */
export type Step = readonly [name: string, ...args: (string | number | bigint)[]];

/** Where a launcher that is given no arguments reads its plan and writes its report. */
export const PLAN_FD = 6;
export const REPORT_FD = 7;

export const NAMESPACE = {
  mount: 0x2_0000,
  uts: 0x400_0000,
  ipc: 0x800_0000,
  pid: 0x2000_0000,
  net: 0x4000_0000,
} as const;

export const MOUNT = {
  readOnly: 1,
  noSuid: 2,
  noDev: 4,
  noExec: 8,
  bind: 0x1000,
  recursive: 0x4000,
  slave: 0x8_0000,
} as const;

export function optional([name, ...args]: Step): Step {
  return [`?${name}`, ...args];
}

/** An empty source binds the target to itself. */
export function bind(source: string, target: string): Step {
  return ["mount", source, target, "", MOUNT.bind | MOUNT.recursive, ""];
}

export function joinNamespace(pid: number | undefined, kind: string): Step {
  return ["join", `/proc/${pid}/ns/${kind}`, `/proc/self/ns/${kind}`];
}

export function mountNew(type: string, target: string, flags: number, options = ""): Step {
  return ["mount", type, target, type, flags, options];
}

/** What the host mounts later, as autofs does, still arrives. Nothing of ours goes the other way. */
export const NEW_MOUNT_NAMESPACE: readonly Step[] = [
  ["unshare", NAMESPACE.mount],
  ["chdir", "/"],
  ["mount", "none", ".", "", MOUNT.slave | MOUNT.recursive, ""],
];

export class NulError extends Error {}

export function encodePlan(steps: readonly Step[]): Buffer {
  const words = steps.flatMap((step) => [step[0], step.length - 1, ...step.slice(1)].map(String));
  if (words.some((word) => word.includes("\0")))
    throw new NulError("an argument or environment variable contains a nul byte");
  return Buffer.from(words.map((word) => `${word}\0`).join(""));
}

export interface Report {
  readonly hasStarted: boolean;
  /** Why the command was never run. */
  readonly failure?: string;
  readonly isOutOfMemory: boolean;
}

export function parseReport(text: string): Report {
  const lines = text.split("\n").slice(0, -1);
  return {
    hasStarted: lines.includes("started"),
    failure: lines.find((line) => line.startsWith("failed "))?.slice("failed ".length),
    isOutOfMemory: lines.includes("out-of-memory"),
  };
}
