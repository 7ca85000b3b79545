import type { ImageInfo, PodEvent, PodInput, PodStatus, Settings } from "@podferry/core";
import type { HostPort } from "@podferry/system/host-port";

/** Covers every file of a pod's directory, which lies beside its job's, or is the same. Jobs outlive upgrades, so later releases must go on reading it. */
export const FORMAT_VERSION = 1;

/** Written by podferry. The only file that holds secrets: it is removed when the pod ends. */
export const DESIRED_FILE = "desired.json";
/** The number in `DESIRED_FILE`, so that a poll reads a few bytes. */
export const REVISION_FILE = "revision";
/** Whoever creates it decides: a runner that the pod runs, once, or podferry that it never will. */
export const RUN_CLAIM_FILE = "run.claim";
/** With a job's id. A pool's runner makes it before it tries the claim, and removes it if the pod is not its own. */
export const CLAIMANT_PREFIX = "claimant.";
/** Holds the id of the allocation, where that is not the pod's UID. */
export const ALLOCATION_FILE = "allocation";
/** Written by the runner alone: the two files below, and logs. */
export const OUT_DIR = "out";
export const REPORT_FILE = "report.json";
export const USAGE_FILE = "usage.json";
/** In a gang's own directory, once a member has failed. */
export const GANG_FAILED_FILE = `${OUT_DIR}/failed`;
/** Beside the job directories. A runner leaves its pod's UID here after each report, so that it is read at once. */
export const NOTIFICATION_DIR = ".bells";

/** Of a gang's other pods, when one has failed, was deleted, or cannot start. */
export const GANG_MEMBER_FAILED = { reason: "GangMemberFailed", disruption: "TerminationByKubelet" } as const;

/** For the runner to send its final status, after the containers' own time. */
export const WIND_UP_SECONDS = 10;

/**
 * How a job reaches its directory: through the file system, through HTCondor's chirp proxy, or not at all, when its
 * files travel with the job, as under spooling.
 */
export type TransportKind = "shared" | "chirp" | "transfer";

/** The launcher is uploaded, and sent with a job, beside the runner. */
export function launcherPathOf(runnerPath: string, architecture: string): string {
  return `${runnerPath.replace(/\.cjs$/, "")}.${architecture}`;
}

/** The program that a link in a job's directory was made from. It is still there when the pod has been forgotten. */
export function originalOf(program: string): string {
  return program.replace(/\/jobs\/[^/]+\/[^/]+(\/[^/]+)$/, "/bin$1");
}

export interface LaunchOptions {
  /** `host` is bubblewrap where that works, and otherwise plain. */
  readonly launcher: "auto" | "native" | "apptainer" | "host" | "bubblewrap" | "plain";
  readonly subordinateIds?: boolean;
  /** What podferry assumed when it admitted the pod, since the submit host grants them. */
  readonly expectsRealIds?: boolean;
  readonly apptainerPath: string;
  readonly apptainerOptions: readonly string[];
  readonly hostDirectories?: readonly string[];
  readonly scratchDir?: string;
  readonly startTimeoutSeconds?: number;
  /** The pod is the caller's own, or the config trusts pods. */
  readonly trusted: boolean;
}

export interface StagedImage {
  /** On the submit host. */
  readonly path: string;
  /** Where the compute node cannot see `path`: the names of the files beside it that it needs too. */
  readonly files?: readonly string[];
  /** How many of its layers the compute node may mount. */
  readonly mountedLayers?: number;
  /** The scheduler copies it into the job's first directory. */
  readonly isTransferred?: boolean;
  readonly info: ImageInfo;
}

export interface DesiredState {
  readonly version: typeof FORMAT_VERSION;
  readonly revision: number;
  readonly input: PodInput;
  readonly settings: Settings;
  readonly launch: LaunchOptions;
  /** By the name in the pod. */
  readonly images: Readonly<Record<string, StagedImage>>;
  /** The job's GPUs are not for a pod that requests none. */
  readonly hasOnlyRequestedGpus?: boolean;
  readonly deletion?: { readonly gracePeriodSeconds: number };
}

export interface JobReport {
  readonly version: typeof FORMAT_VERSION;
  /** Missing from the first release's runners, which host one pod. */
  readonly uid?: string;
  /** Rises with each report. */
  readonly sequence: number;
  /** The newest desired state that has been applied. */
  readonly revision: number;
  readonly status: PodStatus;
  /** The latest of `eventCount` events. */
  readonly events: readonly PodEvent[];
  readonly eventCount: number;
  /** The scheduler began to stop the job, so the containers' exit codes do not tell how the pod ended. */
  readonly interrupted?: true;
  /** The runner began that stop itself, ahead of the job's time limit. */
  readonly isOutOfTime?: true;
  /** Run inside the job, this connects its standard input and output to the runner. */
  readonly relay: readonly string[];
  /** Where the site's other machines reach the pod's router, if it is on the cluster's network. */
  readonly router?: HostPort;
  /** In a pool or an array, the job that took the pod. */
  readonly job?: { readonly id: string; readonly allocationId: string; readonly task?: number };
  /** In a gang, Slurm's name for the pod's machine, or HTCondor's number of its node. */
  readonly host?: string;
}

export class FormatError extends Error {
  override readonly name = "FormatError";
}

/** The file is sound, but not this release's to judge. */
export class NewerFormatError extends FormatError {}

export function parseVersioned(text: string, what: string): Readonly<Record<string, unknown>> {
  let value: Record<string, unknown> | null;
  try {
    value = JSON.parse(text);
  } catch {
    // The parser's message quotes the text, which may be secret.
    throw new FormatError(`${what} is not JSON`);
  }
  if (value?.version === FORMAT_VERSION) return value;
  if (!(typeof value?.version === "number" && value.version > FORMAT_VERSION))
    throw new FormatError(`${what} has no version`);
  throw new NewerFormatError(`${what} is not of format ${FORMAT_VERSION}: use the release of podferry that wrote it`);
}

export function parseDesired(text: string): DesiredState {
  return parseVersioned(text, "the job's desired state") as unknown as DesiredState;
}

export function parseReport(text: string): JobReport {
  const report = parseVersioned(text, "the job's report") as Partial<JobReport>;
  const isWhole =
    [report.sequence, report.revision, report.eventCount].every(Number.isSafeInteger) &&
    [report.events, report.relay].every(Array.isArray) &&
    typeof report.status?.phase === "string";
  if (!isWhole) throw new FormatError("the job's report lacks fields");
  return report as JobReport;
}
