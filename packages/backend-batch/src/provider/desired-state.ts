import { createHash } from "node:crypto";
import type { PodInput } from "@podferry/core";
import { referencedObjects } from "@podferry/core/resolve";
import { timestamp } from "@podferry/core/text";
import { type DesiredFile, type DesiredState, FORMAT_VERSION, type LaunchOptions } from "@podferry/job-runner/protocol";
import { planJob } from "../request/plan-job.ts";
import { launcherOf } from "./launcher-choice.ts";
import type { PodFacts } from "./pod-facts.ts";
import { type Site, trustsPods } from "./site.ts";

/** Leaves out what changes with every status that the API server stores. */
export function essenceOf(input: PodInput): PodInput {
  const { metadata, spec, status } = input.pod;
  const gates = new Set(spec.readinessGates?.map(({ conditionType }) => conditionType));
  const conditions = status?.conditions?.filter(({ type }) => gates.has(type));
  const pod = {
    metadata: { ...metadata, resourceVersion: undefined, managedFields: undefined },
    spec,
    status: conditions?.length ? { conditions } : undefined,
  };
  return { ...input, pod };
}

export function digestOf(input: PodInput): string {
  return createHash("sha256").update(JSON.stringify(input)).digest("base64url");
}

/** Images are pulled before the job is submitted, so registry passwords need not travel to the compute node. */
function forRunner(input: PodInput, startedAtMs: number): PodInput {
  const pod = {
    ...input.pod,
    spec: { ...input.pod.spec, imagePullSecrets: undefined },
    status: { ...input.pod.status, startTime: timestamp(startedAtMs) },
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
    apptainerPath: apptainer.path,
    apptainerOptions: [],
  };
}

export function desiredFile(site: Site, facts: PodFacts, input: PodInput): DesiredFile {
  const { config, context } = site;
  const desired: DesiredState = {
    version: FORMAT_VERSION,
    revision: facts.revision,
    input: forRunner(input, facts.startedAtMs),
    settings: { ...context.settings, images: { rewrite: [] } },
    launch: {
      ...launchOptionsOf(site),
      launcher: launcherOf(site, input.pod, facts),
      expectsRealIds: site.expectsRealIds(),
      apptainerOptions: planJob(input.pod, config, site.scheduler.name).apptainerOptions,
    },
    images: facts.images ?? {},
    deletion: facts.deletion && { gracePeriodSeconds: facts.deletion.gracePeriodSeconds },
  };
  return { uid: input.pod.metadata.uid, revision: facts.revision, text: JSON.stringify(desired) };
}
