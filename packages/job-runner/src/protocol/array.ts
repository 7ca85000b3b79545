/** What podferry tells the tasks of a job array. Each runs one pod, if it gets that pod's run claim. */
import { type FORMAT_VERSION, parseVersioned } from "./job-directory.ts";

/** In the array's directory. Written by podferry, and emptied by the task whose failure is one too many. */
export const TASKS_FILE = "tasks.json";

export interface ArrayTasks {
  readonly version: typeof FORMAT_VERSION;
  /** By task number. */
  readonly uids: readonly string[];
  readonly mostFailures?: number;
}

export const parseArrayTasks = (text: string): ArrayTasks =>
  parseVersioned(text, "the array's tasks") as unknown as ArrayTasks;

/** A task's own output, in the array's directory. `task` is its number, or the scheduler's pattern for that. */
export const taskOutputFile = (task: number | string): string => `task.${task}.out`;
