import { createHash } from "node:crypto";
import type { Offer } from "@podferry/job-runner/protocol";
import { type Allocation, type LivePod, livePods } from "../allocation/state.ts";
import { launchOptionsOf } from "../driver/desired-state.ts";
import type { Site } from "../driver/site.ts";
import type { JobRequest } from "../request/job-request.ts";
import { offerOf, poolNamed, poolRequest } from "../request/plan-pool.ts";

/** What a pod asks of its pool, under today's config. */
export interface Demand {
  /** Pods share a job only if they have the same. */
  readonly key: string;
  readonly offer: Offer;
  readonly request: JobRequest;
}

/** Nothing if the pool is gone from the config, or no longer holds the pod. A runner is part of the key, as it speaks for a release. */
export function demandOf(
  site: Site,
  poolName: string,
  { pod, namespace, launcher }: LivePod,
  runnerPath: string,
): Demand | undefined {
  const { config, scheduler, context } = site;
  const pool = poolNamed(config, poolName);
  const offer = pool && offerOf(pod, pool);
  if (!pool || !offer) return undefined;
  const request = poolRequest(pool, config, scheduler.name, namespace);
  const common = [namespace, request, launcher, launchOptionsOf(site), context.settings, runnerPath];
  return { key: createHash("sha256").update(JSON.stringify(common)).digest("hex").slice(0, 16), offer, request };
}

/** Its directory is ready, and no runner is known to have it. */
export function isWaiting(state: Allocation): boolean {
  const [pod] = livePods(state);
  return state.stage.name === "queued" && !!pod && !pod.claim && !pod.deletion && !pod.cancelled && !state.absence;
}
