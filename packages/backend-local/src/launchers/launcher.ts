import type { ImageStore, InstanceSpec } from "@podferry/core";
import type { LauncherName } from "../options.ts";

/** A command line for the host. Pod text is only in `env`, under names that mean nothing to any program. */
export interface HostCommand {
  readonly argv: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

export interface User {
  readonly uid: number;
  readonly gid: number;
  readonly groups: readonly number[];
}

/** What an exec shares with its container. */
export interface Surroundings {
  readonly env: readonly (readonly [string, string])[];
  readonly cwd: string;
  /** The first word of the container's command. */
  readonly program?: string;
  /** As the container sees it. Left out, podferry's own. */
  readonly user?: User;
}

export interface Launch extends HostCommand {
  readonly surroundings: Surroundings;
  /** The command is known to exist, so `start` need not wait to see it run. */
  readonly certain: boolean;
  readonly stopSignal?: NodeJS.Signals | number;
}

export interface Launcher {
  readonly name: LauncherName;
  readonly images?: ImageStore;
  /** May put files in `dir`, the instance's. Any error but `CannotStart` means that no instance was made. */
  prepare(spec: InstanceSpec, dir: string): Promise<Launch>;
  /** Runs a command beside the container's process `pid`. Rejects if there is no such command. */
  enter(pid: number, surroundings: Surroundings, command: readonly string[], tty: boolean): Promise<HostCommand>;
}

/** The command cannot be executed. */
export class CannotStart extends Error {}

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}
