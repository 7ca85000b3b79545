/** Which job a pool's pod is in. Its report says so, and before that the marks beside its run claim. */
import { parsePoolJobId, poolOfArrayJob } from "../allocation/ids.ts";
import type { AllocationDriver } from "../driver/allocation-driver.ts";
import type { Site } from "../driver/site.ts";
import type { Job } from "../schedulers/scheduler.ts";
import type { Pools } from "./pools.ts";

interface Listing {
  readonly byId: ReadonlyMap<string, Job>;
  readonly byTag: ReadonlyMap<string, Job>;
}

export function listingOf(jobs: readonly Job[]): Listing {
  return {
    byId: new Map(jobs.map((job) => [job.id, job])),
    byTag: new Map(jobs.map((job) => [job.allocationId, job])),
  };
}

/** By UID, the jobs that may have each pod that is claimed. */
export async function readClaims(
  site: Site,
  drivers: readonly AllocationDriver[],
): Promise<Map<string, readonly string[]>> {
  const pooled = drivers.flatMap(({ state }) => (state.pool === undefined ? [] : state.pods));
  const reported = pooled.flatMap(({ uid, report }) => (report?.job ? { uid, jobIds: [report.job.id] } : []));
  const uids = pooled.flatMap(({ uid, report }) => (report?.job ? [] : uid));
  const read = uids.length === 0 ? [] : await (await site.agent.link()).call("claims", uids);
  return new Map([...reported, ...read].map(({ uid, jobIds }) => [uid, jobIds]));
}

/** With no `job`, the scheduler does not list the one that has the pod. */
export function findPooledJob(
  pools: Pick<Pools, "waitOf" | "claimedBy">,
  driver: AllocationDriver,
  claimants: readonly string[] | undefined,
  { byId, byTag }: Listing,
): { readonly jobId?: string; readonly job?: Job } {
  // A pod that was adopted after the config had changed.
  const own = byTag.get(driver.state.id);
  if (own) return { job: own };
  if (!claimants) return { job: { id: "", allocationId: "", state: pools.waitOf(driver) } };
  const listed = claimants
    .flatMap((id) => byId.get(id) ?? [])
    .filter(({ allocationId }) => parsePoolJobId(allocationId) ?? poolOfArrayJob(allocationId));
  const job = listed.find(({ state }) => state.phase !== "ended") ?? listed[0];
  const jobId = job?.id ?? claimants.find((id) => /^\d+(\.\d+)?$/.test(id));
  pools.claimedBy(driver, jobId);
  return { jobId, job };
}
