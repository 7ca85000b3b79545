import type { ContainerRuntime, ImageStore, InstanceSpec } from "@podferry/core";
import type { LauncherName } from "../options.ts";
import type { FileOwner } from "../rootless/file-owner.ts";
import type { Identity } from "../rootless/identity.ts";
import type { User } from "../user.ts";

/** A command line for the host. Pod text is only in `plan`, or in `env` under names that mean nothing to any program. */
export interface HostCommand {
  readonly argv: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** For podferry's compiled launcher to read. */
  readonly plan?: Buffer;
}

/** What an exec shares with its container. */
export interface ExecContext {
  readonly env: readonly (readonly [string, string])[];
  readonly cwd: string;
  /** The first word of the container's command. */
  readonly program?: string;
  /** Under bubblewrap: as the container sees it. Left out, podferry's own. */
  readonly user?: User;
  /** Under the native launcher. */
  readonly identity?: Identity;
  readonly cgroups?: readonly string[];
  /** Under Apptainer: the variables that the image's scripts decide. */
  readonly inherits?: readonly string[];
}

/** Above those that a shell can name, and so those of the shim. */
export const FIRST_PASSED_FD = 10;

export interface Launch extends HostCommand {
  readonly execContext: ExecContext;
  /** The command is known to exist, so `start` need not wait to see it run. */
  readonly certain: boolean;
  /** Open in the launcher, from `FIRST_PASSED_FD` on. */
  readonly descriptors?: readonly number[];
  /** The image's. */
  readonly stopSignal?: string;
}

/** What differs between machines under one launcher. */
export interface HostSupport {
  readonly ids?: Identity["ids"];
  readonly canOverlay?: boolean;
  readonly limitsCpu?: boolean;
}

export interface RunningContainer {
  readonly pid: number;
  /** The instance's. */
  readonly dir: string;
  readonly execContext: ExecContext;
}

export interface Launcher {
  readonly name: LauncherName;
  readonly images?: ImageStore;
  readonly hostSupport?: HostSupport;
  /** Why it cannot mount a `MountPin`, if it cannot. */
  pinGap?(): string | undefined;
  /** For files that containers have written as other users. */
  readonly owner?: FileOwner;
  /** May put files in `dir`, the instance's. Any error but `CannotStart` means that no instance was made. */
  prepare(spec: InstanceSpec, dir: string, targetPid?: number): Promise<Launch>;
  readonly unpackImage?: ContainerRuntime["unpackImage"];
  /** Runs a command beside the container's process. Without a `plan` to report it, rejects if there is no such command. */
  enter(container: RunningContainer, command: readonly string[], tty: boolean): Promise<HostCommand>;
}

/** The command cannot be executed. */
export class CannotStart extends Error {}
