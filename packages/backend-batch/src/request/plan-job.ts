import { type Finding, messageOf, type Pod } from "@podferry/core";
import { GPU_RESOURCES } from "@podferry/core/admission";
import { containersOf, podRequests } from "@podferry/core/spec";
import type { AnnotationGrant, BatchConfig, Preset } from "../config.ts";
import { imageName, readDuration, readMounts, readName } from "./annotation-values.ts";
import { readAnnotations } from "./annotations.ts";
import { readSbatchOptions, readSubmitCommands } from "./directives.ts";
import { type Extras, jobMemoryMiB } from "./job-memory.ts";
import type { JobPlan, JobRequest } from "./job-request.ts";
import { splitWords } from "./split-words.ts";

type PlanConfig = Pick<BatchConfig, "job" | "presets" | "allowedAnnotations" | "overheadMemoryMiB" | "launcher">;

const MIB = 2 ** 20;
const KNOWN_RESOURCES = ["cpu", "memory", "ephemeral-storage", ...GPU_RESOURCES];
/** The scheduler's limit must fall after the pod's own deadline and its graceful stop. */
const TIME_MARGIN_SECONDS = 60;

function sizeOf(
  pod: Pod,
  preset: Preset,
  overheadMiB: number | undefined,
  extras: Extras,
): Omit<JobRequest, "directives"> {
  const requests = podRequests(pod);
  const mib = (bytes: number | undefined): number | undefined => (bytes ? Math.ceil(bytes / MIB) : undefined);
  const { activeDeadlineSeconds: deadline, terminationGracePeriodSeconds: grace = 30 } = pod.spec;
  return {
    // Rounded to millicores first, since 0.1 + 0.2 + 0.7 can add up to a little over 1.
    cpus: Math.ceil(Math.round((requests.cpu ?? 0) * 1000) / 1000) || (preset.cpus ?? 1),
    memoryMiB: jobMemoryMiB(pod, preset.memoryMiB, overheadMiB, extras),
    diskMiB: mib(requests["ephemeral-storage"]),
    gpus: GPU_RESOURCES.reduce((sum, name) => sum + (requests[name] ?? 0), 0) || (preset.gpus ?? 0),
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

export function planJob(pod: Pod, config: PlanConfig, scheduler: "slurm" | "htcondor", extras: Extras = {}): JobPlan {
  const annotations = readAnnotations(pod, config.allowedAnnotations);
  const refusals = [...annotations.refusals];
  const warnings = unrequestedResources(pod);
  const read = <T>(grant: AnnotationGrant, reader: (text: string, field: string) => T): T | undefined => {
    const annotation = annotations.granted.get(grant);
    if (annotation === undefined) return undefined;
    try {
      return reader(annotation.value, annotation.field);
    } catch (error) {
      refusals.push({ field: annotation.field, message: messageOf(error) });
      return undefined;
    }
  };
  const readDirectives = scheduler === "slurm" ? readSbatchOptions : readSubmitCommands;

  const chosen = read("preset", (name): Preset => {
    if (Object.hasOwn(config.presets, name.trim())) return config.presets[name.trim()] ?? {};
    throw new Error(`names no preset of this site, which has ${Object.keys(config.presets).join(", ") || "none"}`);
  });
  const preset = { ...config.job, ...chosen };
  const configured = [config.job, chosen].flatMap((source) => source?.directives ?? []);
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
  const containers = containersOf(pod).map(({ container }) => container);
  return {
    request: {
      ...size,
      timeLimitSeconds: read("time-limit", readDuration) ?? size.timeLimitSeconds,
      partition: partition ?? preset.partition,
      account: read("account", readName) ?? preset.account,
      directives: [...configured.flatMap((text) => readDirectives(text, "config").kept), ...(annotated ?? [])],
    },
    preExec: read("pre-exec", (text) => text.replaceAll("\r\n", "\n")),
    apptainerOptions: [...(options ?? []), ...(mounts ?? [])],
    images: Object.fromEntries(containers.map(({ name, image = "" }) => [name, imageName(image, imageRoot)])),
    refusals,
    warnings,
  };
}
