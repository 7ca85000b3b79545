/** What the two launchers that go through podferry's compiled one have in common. */
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodePlan, joinNamespace, NulError, optional, type Step } from "@podferry/launcher";
import { PLAN_FILE, REPORT_FILE, reserveReport } from "../instance/records.ts";
import type { JobMemory } from "../options.ts";
import { CannotStart, type ExecContext } from "./launcher.ts";

export function encode(steps: readonly Step[]): Buffer {
  try {
    return encodePlan(steps);
  } catch (error) {
    throw error instanceof NulError ? new CannotStart(error.message) : error;
  }
}

/** It holds the container's variables. */
export function writePlan(onDisk: string, steps: readonly Step[], memory: JobMemory | undefined): string {
  const path = memory ? join(memory.dir, randomUUID()) : onDisk;
  writeFileSync(path, encode(steps), { mode: 0o600 });
  return path;
}

/** The command line that follows the steps, in the instance's directory `dir`. */
export function launchCommand(
  launcher: string,
  dir: string,
  steps: readonly Step[],
  memory: JobMemory | undefined,
): string[] {
  reserveReport(dir);
  return [launcher, writePlan(join(dir, PLAN_FILE), steps, memory), join(dir, REPORT_FILE)];
}

export function setVariables({ env }: ExecContext): Step {
  return ["env", ...env.map(([name, value]) => `${name}=${value}`)];
}

/** `outside` are taken once the launcher has the container's rights, and `forked` by the new process, before it leaves the host's files. */
export function joinContainer(pid: number, outside: readonly Step[], forked: readonly Step[]): Step[] {
  const enter = (kind: string): Step => joinNamespace(pid, kind);
  return [
    // The pod's network belongs to a user namespace above the container's. The machine's may belong to none that is ours.
    optional(["join-owner", `/proc/${pid}/ns/net`]),
    enter("net"),
    ["join-owner", `/proc/${pid}/ns/mnt`],
    ["undumpable"],
    ...outside,
    enter("pid"),
    ["supervise", 0],
    ...forked,
    ...["uts", "ipc", "mnt"].map(enter),
  ];
}
