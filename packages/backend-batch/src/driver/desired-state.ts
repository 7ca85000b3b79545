import { createHash } from "node:crypto";
import type { PodInput } from "@podferry/core";
import { referencedObjects } from "@podferry/core/resolve";
import { gangMarkOf } from "@podferry/core/spec";
import { timestamp } from "@podferry/core/text";
import { type DesiredFile, type DesiredState, FORMAT_VERSION, type LaunchOptions } from "@podferry/job-runner/protocol";
import type { BoundPod } from "../allocation/state.ts";
import { planJob } from "../request/plan-job.ts";
import { type Site, trustsPods } from "./site.ts";

/** Leaves out what changes with every status that the API server stores. */
export function normalize(input: PodInput): PodInput {
  const { metadata, spec, status } = input.pod;
  const gates = new Set(spec.readinessGates?.map(({ conditionType }) => conditionType));
  const conditions = status?.conditions?.filter(({ type }) => gates.has(type));
  const pod = {
    metadata: { ...metadata, resourceVersion: undefined, managedFields: undefined },
    spec,
    status: conditions?.length ? { conditions } : undefined,
  };
  return { ...input, pod, gangSize: undefined, array: input.array && { ...input.array, hasMore: undefined } };
}

export async function readInput({ store }: Site, uid: string): Promise<PodInput> {
  const input = await store.readInput(uid);
  if (!input) throw new Error("the pod's definition is no longer stored");
  return input;
}

export function digestOf(input: PodInput): string {
  return createHash("sha256").update(JSON.stringify(input)).digest("base64url");
}

/** Images are pulled before the job is submitted, so registry passwords need not travel to the compute node. */
function forRunner(input: PodInput, startedAtMs: number): PodInput {
  const pod = {
    ...input.pod,
    spec: { ...input.pod.spec, imagePullSecrets: undefined },
    status: { ...input.pod.status, startTime: input.array ? undefined : timestamp(startedAtMs) },
  };
  const used = referencedObjects(pod).secrets;
  return { ...input, pod, secrets: input.secrets?.filter(({ metadata }) => used.includes(metadata?.name ?? "")) };
}

export function launchOptionsOf({ config, context }: Pick<Site, "config" | "context">): LaunchOptions {
  const { launcher, hostDirectories, scratchDir, subordinateIds, apptainer } = config;
  const trusted = trustsPods(context);
  return {
    launcher,
    trusted,
    hostDirectories,
    scratchDir,
    subordinateIds,
    startTimeoutSeconds: config.startTimeoutSeconds,
    apptainerPath: apptainer.path,
    apptainerOptions: [],
  };
}

export function desiredFile(site: Site, pod: BoundPod, input: PodInput): DesiredFile {
  const { config, context } = site;
  const { request, apptainerOptions } = planJob(input.pod, config, site.scheduler.name);
  // Each task of a gang has as many GPUs as any member needs.
  const hasOthersGpus =
    gangMarkOf(input.pod) && request.gpus === 0 && !request.directives.some((it) => /gpu/i.test(it));
  const desired: DesiredState = {
    version: FORMAT_VERSION,
    revision: pod.revision,
    input: forRunner(input, pod.startedAtMs),
    settings: { ...context.settings, images: { rewrite: [] } },
    launch: {
      ...launchOptionsOf(site),
      launcher: pod.launcher,
      expectsRealIds: site.expectsRealIds(),
      apptainerOptions,
    },
    images: pod.images ?? {},
    hasOnlyRequestedGpus: config.teams !== undefined || hasOthersGpus,
    deletion: pod.deletion && { gracePeriodSeconds: pod.deletion.gracePeriodSeconds },
  };
  return { uid: input.pod.metadata.uid, revision: pod.revision, text: JSON.stringify(desired) };
}
