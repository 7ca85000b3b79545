import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { PodFiles } from "@podferry/manifest";
import type { Config } from "../config/load.ts";
import { RUN_VERSION, type RunDefinition, type Workload } from "./record.ts";
import type { RunDir } from "./run-dir.ts";

/** A home directory, and the state in it, may be shared by several machines. */
const BOUND_TO_HOST = ["local", "docker"];

export async function defineRun(
  dir: RunDir,
  { source, backend }: Config,
  files: Pick<PodFiles, "services" | "configMaps" | "secrets"> & { readonly pods: readonly Workload[] },
  { claims, createdAtMs }: Pick<RunDefinition, "claims" | "createdAtMs">,
): Promise<RunDefinition> {
  const { pods, services, configMaps, secrets } = files;
  const definition: RunDefinition = {
    ...{ version: RUN_VERSION, createdAtMs, config: source, services, claims },
    host: BOUND_TO_HOST.includes(backend.name) ? hostname() : undefined,
    workloads: pods.map(({ pod, job, owner }) => ({ pod, job, owner })),
  };
  await dir.define(definition, { configMaps, secrets, networkKey: randomUUID() });
  return definition;
}
