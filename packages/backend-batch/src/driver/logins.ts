import { createHash } from "node:crypto";
import type { BackendContext } from "@podferry/core";
import type { Team } from "../config.ts";
import type { SiteConfig } from "./site.ts";

export interface Login<Config> {
  readonly config: Config;
  readonly context: BackendContext;
  /** Set if it is a team's own. */
  readonly ownWorkDir?: string;
}

export function ownWorkDirOf(config: SiteConfig, team: Team | undefined): string | undefined {
  return team?.workDir === config.workDir ? undefined : team?.workDir;
}

/** Of the logins that new pods can get. Nothing stands for the backend's own. */
export function workDirsInUse(config: SiteConfig): (string | undefined)[] {
  return [...new Set(config.teams?.map((team) => ownWorkDirOf(config, team)) ?? [undefined])];
}

/** A team's jobs have tags of their own, or two logins of one user would cancel each other's as unwanted. */
export function loginOf<Config extends SiteConfig>(
  config: Config,
  context: BackendContext,
  ownWorkDir: string | undefined,
): Login<Config> {
  const team = ownWorkDir === undefined ? undefined : config.teams?.find(({ workDir }) => workDir === ownWorkDir);
  if (!team || ownWorkDir === undefined) return { config, context };
  const ownerId = `${context.ownerId}-${createHash("sha256").update(ownWorkDir).digest("hex").slice(0, 8)}`;
  const apptainer = { ...config.apptainer, ...(team.ssh && { imageDir: undefined }) };
  return {
    config: { ...config, ssh: team.ssh ?? config.ssh, workDir: ownWorkDir, apptainer },
    context: { ...context, ownerId },
    ownWorkDir,
  };
}
