import type { JobRequest } from "../request/job-request.ts";
import type { RunResult } from "../ssh/site-shell.ts";

/** Where a job's own output goes, in its directory. HTCondor brings both there when the job ends. */
export const JOB_STDOUT = "job.out";
export const JOB_STDERR = "job.err";
export const JOB_SCRIPT = "job.sh";

export interface JobSpec {
  readonly allocationId: string;
  /** On the submit host, under `workDir`. Slurm starts the job in it; HTCondor in a scratch directory. */
  readonly dir: string;
  /** POSIX sh without the `#!` line, and without secrets: schedulers keep a copy. */
  readonly script: string;
  readonly request: JobRequest;
  /** How long the job needs to stop. Slurm warns it with SIGUSR2 that long before its end; HTCondor waits that long. */
  readonly graceSeconds: number;
  /** HTCondor copies these, absolute or relative to `dir`, into the scratch directory under their base names. */
  readonly inputFiles?: readonly string[];
  /** HTCondor copies these back when the job exits or is stopped, and holds the job if one is missing. */
  readonly outputFiles?: readonly string[];
  /** Asks HTCondor for its I/O proxy. */
  readonly usesChirp?: boolean;
  /** So many such jobs, numbered from 0, of which `most` run at once. Each writes its output to its `taskOutputFile`. */
  readonly array?: { readonly count: number; readonly most: number };
}

/** Slurm hands the submitter's umask on to the job, and reads directives up to the first command. */
export function jobScript(job: JobSpec): string {
  return `#!/bin/sh\numask 022\n${job.script}\n`;
}

interface Submission {
  /** To be written into the job's directory, by name. */
  readonly files: Readonly<Record<string, string>>;
  /** One sh command, to run in that directory after `prepare`. Give its exit code and outputs to `readSubmit`. */
  readonly command: string;
}

export type SubmitOutcome =
  | { readonly outcome: "accepted"; readonly id: string }
  /** Certainly not submitted: a limit was reached, or the scheduler could not be contacted. */
  | { readonly outcome: "retry"; readonly message: string }
  /** Certainly not submitted, and never will be. */
  | { readonly outcome: "invalid"; readonly message: string }
  /** The job may appear yet. */
  | { readonly outcome: "unknown"; readonly message: string };

export type JobEndReason =
  | "JobHeld"
  | "JobTimedOut"
  | "JobOutOfMemory"
  | "JobPreempted"
  | "JobRequeued"
  | "JobCancelled"
  | "JobNodeLost"
  | "JobLaunchFailed"
  /** The script ended by itself, or by a signal of unknown origin. This says nothing of the pod's success. */
  | "JobExited";

export interface JobEnd {
  readonly reason: JobEndReason;
  readonly message: string;
}

export type JobState =
  /** `reason` is the scheduler's word, such as `Resources`. */
  | { readonly phase: "queued"; readonly reason: string; readonly startsAtMs?: number }
  | { readonly phase: "running"; readonly host?: string }
  | {
      readonly phase: "ended";
      readonly reason: JobEndReason;
      readonly message: string;
      /** The scheduler is still stopping the job's processes. Slurm tells the true reason only afterwards. */
      readonly stopping: boolean;
      /** The job stays in the queue, and might even run, until it is cancelled: held, requeued or spooled. */
      readonly needsCancel: boolean;
    };

export interface Job {
  readonly id: string;
  readonly allocationId: string;
  readonly state: JobState;
  /** For a task of an array, or for all that still wait. */
  readonly array?: {
    readonly id: string;
    /** What to cancel it by. Slurm gives one task the id of the whole array. */
    readonly taskId: string;
  };
  /** HTCondor: the string that the job has set with `condor_chirp set_job_attr PodferryStatus`. */
  readonly note?: string;
}

/** A machine, once for each partition that it is in. */
export interface Machine {
  readonly name: string;
  readonly partition?: string;
  readonly cpus: number;
  readonly memoryMiB: number;
  /** By kind, which is "" for those that have none. */
  readonly gpus: Readonly<Record<string, number>>;
  /** HTCondor: it has no dedicated scheduler, and so no parallel universe. */
  readonly refusesGangs?: boolean;
  /** Why it starts no job now. */
  readonly outage?: string;
}

/** One owner's jobs at one scheduler. A rejection means "could not ask", never "gone". */
export interface BatchScheduler {
  readonly name: "slurm" | "htcondor";
  render(job: JobSpec): Submission;
  /** Puts the current credentials on the submit host. The calls below do it themselves. */
  prepare(): Promise<void>;
  /** Takes what `prepare` put there off the submit host, before the shell is closed. Never rejects. */
  withdrawCredentials?(): Promise<void>;
  readSubmit(result: RunResult): SubmitOutcome;
  /** Every job of this owner that the scheduler still lists, in one call. */
  query(): Promise<readonly Job[]>;
  /** How jobs that `query` no longer lists ended, as far as the scheduler's history knows, in one call. */
  history(ids: readonly string[]): Promise<readonly Job[]>;
  /** Sends SIGTERM to the job's top process alone, or to a gang's tasks. On HTCondor that removes the job, with `graceSeconds` to stop. */
  terminate(id: string, options?: { readonly isGang?: boolean }): Promise<void>;
  /** Spares a job that has started meanwhile. */
  cancelQueued(id: string): Promise<void>;
  /** Changes how many tasks of an array run at once. */
  throttle(arrayId: string, most: number): Promise<void>;
  machines(): Promise<readonly Machine[]>;
  /** Jobs that are gone already are no error. */
  cancel(ids: readonly string[]): Promise<void>;
  /** By tag, for a job whose id was never learned. */
  cancelByTag(allocationId: string): Promise<void>;
  /** An sh command, for after `prepare`, that runs `command` in the running job, binary-safe and with its exit code. */
  remoteExec(id: string, command: readonly string[], host?: string): string;
  /** Slurm only: a cause that it wrote to `JOB_STDERR`. That outlives the queue, and says more than `JobExited`. */
  endFromOutput?(stderr: string): JobEnd | undefined;
  /** Spooling only: brings an ended job's output files into its directory. */
  fetchOutput?(id: string): Promise<void>;
}
