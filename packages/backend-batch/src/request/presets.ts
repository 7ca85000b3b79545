import type { BatchConfig, Preset, Team } from "../config.ts";
import { readSbatchOptions, readSubmitCommands } from "./directives.ts";

export type SchedulerName = "slurm" | "htcondor";

export interface Defaults extends Omit<Preset, "directives"> {
  /** Checked, as in a `JobRequest`. */
  readonly directives: readonly string[];
}

/** The site's `job`, then the team's, then a preset or a pool. The team's account comes last of all. */
export function defaultsOf(
  config: Pick<BatchConfig, "job">,
  scheduler: SchedulerName,
  team: Team | undefined,
  chosen: Preset | undefined,
): Defaults {
  const read = scheduler === "slurm" ? readSbatchOptions : readSubmitCommands;
  const texts = [config.job, team?.job, chosen].flatMap((source) => source?.directives ?? []);
  const merged = { ...config.job, ...team?.job, ...chosen };
  const directives = texts.flatMap((text) => read(text, "config").kept);
  const account = team?.job.account;
  if (account === undefined) return { ...merged, directives };
  const namesAccount = /^(--acco?u?n?t?=|accounting_group |My\.(AccountingGroup|AcctGroup) )/i;
  return { ...merged, account, directives: directives.filter((directive) => !namesAccount.test(directive)) };
}
