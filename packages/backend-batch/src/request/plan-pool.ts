import type { Admission, Pod } from "@podferry/core";
import { podMemoryAllowance } from "@podferry/core/spec";
import { fits, type Offer, WIND_UP_SECONDS } from "@podferry/job-runner/protocol";
import type { Pool } from "../config.ts";
import { poolMemoryMiB } from "./job-memory.ts";
import type { JobPlan, JobRequest } from "./job-request.ts";
import { type PlanConfig, requestedCpus, requestedGpus } from "./plan-job.ts";
import { defaultsOf, type SchedulerName } from "./presets.ts";
import { notAmong, teamOf } from "./teams.ts";

const ANNOTATION = "batch.podferry.io/pool";
const FIELD = `metadata.annotations["${ANNOTATION}"]`;

export function poolNamed({ pools }: Pick<PlanConfig, "pools">, name: string): Pool | undefined {
  return Object.hasOwn(pools, name) ? pools[name] : undefined;
}

/** Nothing if no job of the pool could hold the pod. */
export function offerOf(pod: Pod, pool: Pool): Offer | undefined {
  const { activeDeadlineSeconds: deadline, terminationGracePeriodSeconds: grace = 30 } = pod.spec;
  const cpus = requestedCpus(pod) || 1;
  const offer = {
    uid: pod.metadata.uid,
    cpus,
    memoryMiB: Math.ceil(podMemoryAllowance(pod) / 2 ** 20) || Math.floor((pool.memoryMiB * cpus) / pool.cpus),
    gpus: requestedGpus(pod),
    // A pod that names no time must not be started just before the job's end.
    seconds: deadline ? deadline + grace + WIND_UP_SECONDS : pool.timeLimitSeconds / 2,
  };
  return fits(offer, pool, pool.timeLimitSeconds) ? offer : undefined;
}

export function poolRequest(pool: Pool, config: PlanConfig, scheduler: SchedulerName, namespace: string): JobRequest {
  const { partition, account, directives } = defaultsOf(config, scheduler, teamOf(config, namespace), pool);
  const { cpus, gpus, timeLimitSeconds } = pool;
  const memoryMiB = poolMemoryMiB(pool, config.overheadMemoryMiB);
  return { cpus, gpus, memoryMiB, timeLimitSeconds, partition, account, directives };
}

function obstacleToSharing(
  pod: Pod,
  pool: Pool,
  { shapedBy, request }: JobPlan,
  isInGang: boolean,
): string | undefined {
  if (isInGang) return "it is in a gang";
  if (shapedBy) return `it has ${shapedBy}`;
  if (request.gpuKind) return "it chooses a kind of GPU";
  return offerOf(pod, pool) ? undefined : "it needs more CPUs, memory, GPUs or time than a job of the pool has";
}

/** Without `pool`, the pod gets a job of its own. */
export function choosePool(
  pod: Pod,
  config: PlanConfig,
  plan: JobPlan,
  isInGang: boolean,
): Admission & { readonly pool?: string } {
  const team = teamOf(config, pod.metadata.namespace);
  const named = pod.metadata.annotations?.[ANNOTATION]?.trim() || undefined;
  const name = named ?? team?.pool;
  const none = { refusals: [], warnings: [] };
  if (name === undefined || name === "none") return none;
  const pool = poolNamed(config, name);
  const refuse = (message: string): Admission => ({ ...none, refusals: [{ field: FIELD, message }] });
  if (team && name !== team.pool && !team.pools.includes(name))
    return refuse(notAmong("a pool", [team.pool, ...team.pools]));
  if (!pool) return refuse(`names no pool of this site, which has ${Object.keys(config.pools).join(", ") || "none"}`);
  const why = obstacleToSharing(pod, pool, plan, isInGang);
  if (why === undefined) return { ...none, pool: name };
  return {
    ...none,
    warnings: named ? [{ field: FIELD, message: `the pod does not run in the pool, since ${why}` }] : [],
  };
}
