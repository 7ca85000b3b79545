/** What a team's pods may ask for. */
import type { Finding, Pod } from "@podferry/core";
import type { AnnotationGrant, BatchConfig, Preset, Team } from "../config.ts";
import { readSbatchOptions, readSubmitCommands } from "./directives.ts";

/** They choose who pays, which machines and limits apply, or GPUs. sbatch takes any abbreviation. */
const SBATCH_NOT_FOR_TEAMS = "account partition qos reservation wckey gres gpus gpus-per- tres-per-task".split(" ");
const CONDOR_NOT_FOR_TEAMS = /^(My\.)?(acc(oun)?t(ing)?_?group|request_?gpus|nice_?user)/i;
/** With these a pod acts as the Unix user, who can submit to any of its accounts. */
const AS_THE_USER: readonly AnnotationGrant[] = ["pre-exec", "apptainer-options", "apptainer-mounts"];

function matches(pattern: string, namespace: string): boolean {
  return new RegExp(`^${pattern.replace(/\*+/g, ".*")}$`).test(namespace);
}

export function teamOf({ teams }: Pick<BatchConfig, "teams">, namespace: string): Team | undefined {
  return teams?.find(({ namespaces }) => namespaces.some((pattern) => matches(pattern, namespace)));
}

export function notAmong(what: string, allowed: readonly (string | undefined)[]): string {
  return `names ${what} that the pod's team may not use; it has ${allowed.filter(Boolean).join(", ") || "none"}`;
}

function isForTeams(directive: string): boolean {
  const name = /^--([\w-]+)/.exec(directive)?.[1];
  if (name === undefined) return !CONDOR_NOT_FOR_TEAMS.test(directive);
  return !SBATCH_NOT_FOR_TEAMS.some((full) => full.startsWith(name) || (full.endsWith("-") && name.startsWith(full)));
}

/** Throws an error that completes the sentence "This annotation …". `job` is the team's over the site's. */
export function checkForTeam(team: Team, job: Preset, grant: AnnotationGrant, text: string, isSlurm: boolean): void {
  const value = text.trim();
  const partitions = [job.partition, ...team.partitions];
  if (grant === "preset" && !team.presets.includes(value)) throw new Error(notAmong("a preset", team.presets));
  if (grant === "account" && value !== job.account) throw new Error(notAmong("an account", [job.account]));
  if (grant === "partition" && !value.split(",").every((name) => partitions.includes(name)))
    throw new Error(notAmong("a partition", partitions));
  if (AS_THE_USER.includes(grant) && !team.ssh)
    throw new Error("would act as a Unix user that teams share; remove it, or give the team an ssh of its own");
  if (grant !== "directives") return;
  const { kept } = (isSlurm ? readSbatchOptions : readSubmitCommands)(text, "pod");
  const denied = kept.find((directive) => !isForTeams(directive));
  if (denied) throw new Error(`has ${denied.split("=")[0]?.trim()}, which only the team's config may set; remove it`);
}

export function teamRefusals(pod: Pod, config: Pick<BatchConfig, "teams">): Finding[] {
  const { namespace } = pod.metadata;
  const team = teamOf(config, namespace);
  if (config.teams && !team)
    return [{ field: "metadata.namespace", message: `${namespace} is in no team; add it to one under backend.teams` }];
  return (pod.spec.volumes ?? []).flatMap(({ persistentVolumeClaim }, index) => {
    const name = persistentVolumeClaim?.claimName;
    if (!team?.claims || name === undefined || team.claims.some((it) => [name, `${namespace}/${name}`].includes(it)))
      return [];
    return {
      field: `spec.volumes[${index}].persistentVolumeClaim.claimName`,
      message: notAmong("a claim", team.claims),
    };
  });
}
