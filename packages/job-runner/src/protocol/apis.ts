import type { ContainerAddress, LogSelection, PodUsage, SessionOptions } from "@podferry/core";
import type { HoldRequest, InspectRequest, SiteImage } from "./images.ts";

/** An agent that has heard nothing for this many intervals ends: sshd may not notice a dead connection for hours. */
export const MISSED_PINGS = 3;

export interface LogAddress extends ContainerAddress {
  readonly attempt: number;
  readonly selection: LogSelection;
}

export interface DesiredFile {
  readonly uid: string;
  readonly revision: number;
  /** A `DesiredState`. */
  readonly text: string;
}

export interface JobContents {
  /** The allocation's, which names the job's directory. */
  readonly id: string;
  readonly pods: readonly DesiredFile[];
  readonly files: Readonly<Record<string, string>>;
  /** Paths of the files that all jobs run. A link to each in the job's directory outlives a purge of the original. */
  readonly programs: readonly string[];
}

export interface SubmitRequest extends JobContents {
  readonly command: string;
  /** Attempts up to this one certainly submitted nothing. If a later one was made, its result is returned instead. */
  readonly afterAttempt: number;
}

export interface SubmitReply {
  readonly attempt: number;
  /** Missing while the command has left no exit code. */
  readonly result?: { readonly exitCode: number; readonly stdout: string; readonly stderr: string };
}

export interface ReportRequest {
  readonly uid: string;
  /** A report of this number is not sent again. */
  readonly knownSequence?: number;
}

export interface ReportFile {
  readonly uid: string;
  /** A `JobReport`. */
  readonly text: string;
}

/** A pod whose run claim is taken. */
export interface Claim {
  readonly uid: string;
  /** The pool's jobs among which is the one that has it. */
  readonly jobIds: readonly string[];
}

/** What podferry asks of its agent on the submit host. */
export interface AgentApi {
  /** Streams a JSON frame of `ReportFile` for each new report. */
  watch(request: null): void;
  ping(request: null): void;
  /** Those of the paths that do not exist. */
  missing(paths: readonly string[]): readonly string[];
  /** The pods that have a job directory. */
  list(request: null): readonly string[];
  reports(requests: readonly ReportRequest[]): readonly ReportFile[];
  usage(uids: readonly string[]): readonly PodUsage[];
  inspectImage(request: InspectRequest): SiteImage | undefined;
  /** Makes the job's directory, and keeps the images until its secrets are removed. False if one is gone. */
  holdImages(request: HoldRequest): boolean;
  submit(request: SubmitRequest): SubmitReply;
  /** The outcome of an attempt that had not ended. It never submits. */
  readSubmit(request: { readonly id: string; readonly attempt: number }): SubmitReply;
  /** Whether a submit was ever attempted for this allocation. */
  hasAttempt(id: string): boolean;
  /** The allocation that the pod's directory was filled for, if that is not its own. */
  allocationOf(uid: string): string | undefined;
  /** Fills the directory of a pod that a pool is to be offered. */
  enqueue(pod: DesiredFile): void;
  /** Replaces a pool job's `PoolOffers`, and the links to `programs` that a purge has taken. */
  offer(request: { readonly id: string; readonly text: string; readonly programs: readonly string[] }): void;
  claims(uids: readonly string[]): readonly Claim[];
  /** After a purge. The `started` pods get back their run claims. */
  restore(request: JobContents & { readonly started: readonly string[] }): void;
  desire(file: DesiredFile): void;
  /** Takes the run claim. False if a runner has it. */
  revoke(uid: string): boolean;
  /** The end of a text file in the job's directory. */
  tail(request: { readonly id: string; readonly file: string }): string;
  removeSecrets(uid: string): void;
  remove(uid: string): void;
  /** Streams log frames. */
  logs(address: LogAddress): void;
  /** Streams an sh command's input and output. A failure ends the stream with its stderr. */
  pipe(command: string): void;
}

/** What podferry asks of a runner, over a remote exec. Jobs outlive upgrades, so this only grows. */
export interface RunnerApi {
  ping(request: null): void;
  /** A `DesiredState`, which names its pod. */
  desire(text: string): void;
  logs(address: LogAddress): void;
  /** These two stream session frames. */
  exec(
    request: ContainerAddress & {
      readonly command: readonly string[];
      readonly options: SessionOptions;
    },
  ): void;
  attach(request: ContainerAddress & { readonly options: SessionOptions }): void;
  connect(request: { readonly uid: string; readonly port: number }): void;
  /** Streams to the pod's router. */
  connectNetwork(uid: string): void;
}
