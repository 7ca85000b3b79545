import { type Finding, messageOf, type Pod } from "@podferry/core";
import { GPU_KIND_PREFIX, GPU_RESOURCES } from "@podferry/core/admission";
import { imageUsersOf, podRequests } from "@podferry/core/spec";
import type { AnnotationGrant, BatchConfig, Preset } from "../config.ts";
import { imageName, readDuration, readMounts, readName } from "./annotation-values.ts";
import { readAnnotations } from "./annotations.ts";
import { readSbatchOptions, readSubmitCommands } from "./directives.ts";
import { type Extras, jobMemoryMiB } from "./job-memory.ts";
import type { JobPlan, JobRequest } from "./job-request.ts";
import { defaultsOf, type SchedulerName } from "./presets.ts";
import { splitWords } from "./split-words.ts";
import { checkForTeam, teamOf, teamRefusals } from "./teams.ts";

export type PlanConfig = Pick<
  BatchConfig,
  "job" | "presets" | "pools" | "teams" | "allowedAnnotations" | "overheadMemoryMiB" | "launcher"
>;

const MIB = 2 ** 20;
const KNOWN_RESOURCES = ["cpu", "memory", "ephemeral-storage", ...GPU_RESOURCES];
/** The scheduler's limit must fall after the pod's own deadline and its graceful stop. */
const TIME_MARGIN_SECONDS = 60;

export function requestedGpus(pod: Pod): number {
  const requests = podRequests(pod);
  return GPU_RESOURCES.reduce((sum, name) => sum + (requests[name] ?? 0), 0);
}

export function requestedCpus(pod: Pod): number {
  // Rounded to millicores first, since 0.1 + 0.2 + 0.7 can add up to a little over 1.
  return Math.ceil(Math.round((podRequests(pod).cpu ?? 0) * 1000) / 1000);
}

function gpuKindOf({ spec }: Pod): string | undefined {
  const label = Object.keys(spec.nodeSelector ?? {}).find((key) => key.startsWith(GPU_KIND_PREFIX));
  return /^[\w.-]+$/.exec(label?.slice(GPU_KIND_PREFIX.length) ?? "")?.[0];
}

function sizeOf(
  pod: Pod,
  preset: Omit<Preset, "directives">,
  overheadMiB: number | undefined,
  extras: Extras,
): Omit<JobRequest, "directives"> {
  const requests = podRequests(pod);
  const mib = (bytes: number | undefined): number | undefined => (bytes ? Math.ceil(bytes / MIB) : undefined);
  const { activeDeadlineSeconds: deadline, terminationGracePeriodSeconds: grace = 30 } = pod.spec;
  return {
    cpus: requestedCpus(pod) || (preset.cpus ?? 1),
    memoryMiB: jobMemoryMiB(pod, preset.memoryMiB, overheadMiB, extras),
    diskMiB: mib(requests["ephemeral-storage"]),
    gpus: requestedGpus(pod) || (preset.gpus ?? 0),
    gpuKind: gpuKindOf(pod),
    timeLimitSeconds: deadline ? deadline + grace + TIME_MARGIN_SECONDS : preset.timeLimitSeconds,
  };
}

function unrequestedResources(pod: Pod): Finding[] {
  return Object.keys(podRequests(pod))
    .filter((name) => !KNOWN_RESOURCES.includes(name))
    .map((name) => ({
      field: `spec.containers[*].resources.requests[${JSON.stringify(name)}]`,
      message: "is not passed on to the scheduler; ask for it with a preset's directives",
    }));
}

export function planJob(pod: Pod, config: PlanConfig, scheduler: SchedulerName, extras: Extras = {}): JobPlan {
  const annotations = readAnnotations(pod, config.allowedAnnotations);
  const team = teamOf(config, pod.metadata.namespace);
  const refusals = [...teamRefusals(pod, config), ...annotations.refusals];
  const warnings = unrequestedResources(pod);
  const read = <T>(grant: AnnotationGrant, reader: (text: string, field: string) => T): T | undefined => {
    const annotation = annotations.granted.get(grant);
    if (annotation === undefined) return undefined;
    try {
      if (team) checkForTeam(team, { ...config.job, ...team.job }, grant, annotation.value, scheduler === "slurm");
      return reader(annotation.value, annotation.field);
    } catch (error) {
      refusals.push({ field: annotation.field, message: messageOf(error) });
      return undefined;
    }
  };
  const readDirectives = scheduler === "slurm" ? readSbatchOptions : readSubmitCommands;

  const chosen = read("preset", (name): Preset => {
    const found = Object.hasOwn(config.presets, name.trim()) ? config.presets[name.trim()] : undefined;
    if (!found)
      throw new Error(`names no preset of this site, which has ${Object.keys(config.presets).join(", ") || "none"}`);
    // A ResourceQuota counts only what the pod requests.
    if (team && found.gpus && requestedGpus(pod) === 0)
      throw new Error(`has GPUs, which a team's pod must request; add ${GPU_RESOURCES[0]} to a container's limits`);
    return found;
  });
  const preset = { ...defaultsOf(config, scheduler, team, chosen), ...(team && { gpus: 0 }) };
  const annotated = read("directives", (text, field) => {
    if (scheduler !== "slurm" && field.includes("slurm-job"))
      throw new Error("is for Slurm, and this site has HTCondor");
    const { kept, dropped } = readDirectives(text, "pod");
    if (dropped.length > 0) warnings.push({ field, message: `podferry sets ${dropped.join(", ")} itself; left out` });
    return kept;
  });
  const partition = read("partition", (text) => {
    if (scheduler !== "slurm") throw new Error("has no meaning for HTCondor; use a preset with requirements");
    return readName(text);
  });
  const requireApptainer = (): void => {
    if (config.launcher === "native") throw new Error("is for Apptainer, and this site's backend.launcher is native");
  };
  const options = read("apptainer-options", (text, field) => {
    requireApptainer();
    if (text.includes("$")) warnings.push({ field, message: "is passed as it is written: variables are not expanded" });
    return splitWords(text);
  });
  const mounts = read("apptainer-mounts", (text) => {
    requireApptainer();
    return readMounts(text);
  });
  const size = sizeOf(pod, preset, config.overheadMemoryMiB, extras);
  const imageRoot = read("image-root", (text) => text.trim());
  return {
    request: {
      ...size,
      timeLimitSeconds: read("time-limit", readDuration) ?? size.timeLimitSeconds,
      partition: partition ?? preset.partition,
      account: read("account", readName) ?? preset.account,
      directives: [...preset.directives, ...(annotated ?? [])],
    },
    shapedBy: [...annotations.granted].find(([grant]) => grant !== "image-root")?.[1].field,
    preExec: read("pre-exec", (text) => text.replaceAll("\r\n", "\n")),
    apptainerOptions: [...(options ?? []), ...(mounts ?? [])],
    images: Object.fromEntries(imageUsersOf(pod).map(({ image = "" }) => [image, imageName(image, imageRoot)])),
    refusals,
    warnings,
  };
}
