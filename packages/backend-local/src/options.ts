import type { ImageStore } from "@podferry/core";

export const LAUNCHERS = ["plain", "bubblewrap", "apptainer"] as const;
export type LauncherName = (typeof LAUNCHERS)[number];

export interface LocatingImageStore extends ImageStore {
  /** The `.sif` file or directory of an image that is present. */
  locate(name: string): Promise<string>;
}

interface ApptainerOptions {
  readonly command?: string;
  /** Added to `apptainer exec`. */
  readonly options?: readonly string[];
  /** Replaces the launcher's own store, and with it the three settings below. */
  readonly images?: LocatingImageStore;
  readonly cacheDir?: string;
  readonly insecureRegistries?: readonly string[];
  /** Where a pod that is not trusted may name an image by its path. */
  readonly imageDirectories?: readonly string[];
}

export interface LogLimits {
  readonly maxFileBytes: number;
  readonly maxFiles: number;
}

/** The kubelet's. */
export const DEFAULT_LOG_LIMITS: LogLimits = { maxFileBytes: 10 * 2 ** 20, maxFiles: 5 };

export interface LocalRuntimeOptions {
  readonly launcher: LauncherName | "auto";
  readonly stateDir: string;
  readonly sandboxDir: (podUid: string) => string;
  /** The pods are the caller's own, or may act as if they were. */
  readonly trusted: boolean;
  /** Inside a batch job: containers die with this process, and a SIGTERM to every process loses no exit code. */
  readonly inJob?: boolean;
  /** The machine's GPUs are this pod's, as a scheduler's variables describe them. */
  readonly gpus?: boolean;
  /** Shown read-only under bubblewrap, besides the system's. */
  readonly hostDirectories?: readonly string[];
  readonly apptainer?: ApptainerOptions;
  readonly logs?: LogLimits;
}
