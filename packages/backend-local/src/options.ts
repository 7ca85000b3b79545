import type { ImageStore } from "@podferry/core";
import type { CacheSettings } from "@podferry/images";
import type { Step } from "@podferry/launcher";
import type { HostPort } from "@podferry/system/host-port";

export const LAUNCHERS = ["native", "apptainer", "bubblewrap", "plain"] as const;
export type LauncherName = (typeof LAUNCHERS)[number];

export const runsImages = (launcher: LauncherName): boolean => launcher === "native" || launcher === "apptainer";

export interface ImageSource extends ImageStore {
  /** The record, `.sif` file or directory of an image that is present. It stays while the path `holder` exists. */
  locate(image: { readonly name: string; readonly id?: string }, holder: string): Promise<string>;
}

export interface LogLimits {
  readonly maxFileBytes: number;
  readonly maxFiles: number;
}

/** The kubelet's. */
export const DEFAULT_LOG_LIMITS: LogLimits = { maxFileBytes: 10 * 2 ** 20, maxFiles: 5 };

/** The namespaces of process `pid`, in which a container's own nest. */
export interface ParentNamespaces {
  readonly pid: number;
  readonly enter: readonly Step[];
  /** They include the user namespace of another container, so the launcher makes none. */
  readonly isShared?: boolean;
}

/** A directory on a tmpfs that is mounted only in these namespaces. A launcher must enter them to bind it. */
export interface JobMemory extends ParentNamespaces {
  readonly dir: string;
}

/** What a pod may have of a job that has more. */
export interface PodShare {
  /** The kernel's numbers. Left out, all that the job has. */
  readonly cpus?: readonly number[];
  /** For each container that has no limit of its own. */
  readonly memoryBytes?: number;
  /** Places in the job's list. */
  readonly gpus?: readonly number[];
}

export interface LocalRuntimeOptions {
  /** `host` is bubblewrap where that works, and otherwise plain. */
  readonly launcher: LauncherName | "auto" | "host";
  /** podferry's own compiled launcher. Default: the package's. */
  readonly launcherFile?: (architecture: string) => string;
  readonly stateDir: string;
  /** Marks the containers. */
  readonly ownerId?: string;
  readonly sandboxDir: (podUid: string) => string;
  /** The pods are the caller's own, or may act as if they were. */
  readonly trusted: boolean;
  /** Inside a batch job: containers die with this process, and a SIGTERM to every process loses no exit code. */
  readonly inJob?: boolean;
  /** The runtime sets it, in a job. */
  readonly memory?: JobMemory;
  /** In a job: is told where other machines reach a pod's router, once it has one. */
  readonly onRouterAddress?: (podUid: string, address: HostPort) => void;
  readonly shareOf?: (podUid: string) => PodShare | undefined;
  /** The machine's GPUs are this pod's, as a scheduler's variables describe them. */
  readonly gpus?: boolean;
  /** Shown read-only to every container. */
  readonly hostDirectories?: readonly string[];
  /** False emulates users even where they could be real. */
  readonly subordinateIds?: boolean;
  /** A job is given its images. Anything else pulls them into a cache. */
  readonly images?: ImageSource;
  readonly cache?: Partial<CacheSettings>;
  /** Where a pod that is not trusted may name an image by its path. */
  readonly imageDirectories?: readonly string[];
  /** `options` are added to `apptainer exec`. */
  readonly apptainer?: { readonly command?: string; readonly options?: readonly string[] };
  readonly logs?: LogLimits;
}
