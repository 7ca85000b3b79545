import { setTimeout as sleep } from "node:timers/promises";
import type { Allocation } from "../allocation/state.ts";
import { JOB_SCRIPT, JOB_STDERR, JOB_STDOUT } from "../schedulers/scheduler.ts";
import type { Site } from "./site.ts";

const PATIENCE_MS = 15_000;
const POLL_MS = 200;

/**
 * HTCondor writes a job's own output into its directory as the job ends, just after its pod. With the directory gone
 * it would make another, or hold the job. A job that is cancelled writes nothing.
 */
export async function awaitJobOutput(site: Site, { id, jobId, policy, pool }: Allocation): Promise<void> {
  if (site.scheduler.name !== "htcondor" || !policy.hasLiveFiles || jobId === undefined || pool !== undefined) return;
  const dir = `${site.jobsDir}/${id}`;
  const link = await site.agent.link();
  for (const giveUpMs = Date.now() + PATIENCE_MS; Date.now() < giveUpMs; await sleep(POLL_MS)) {
    const missing = await link.call("missing", [
      `${dir}/${JOB_SCRIPT}`,
      `${dir}/${JOB_STDOUT}`,
      `${dir}/${JOB_STDERR}`,
    ]);
    if (missing.length === 0) return;
    // A purge has taken the directory.
    if (missing.length === 3) break;
  }
  await site.cancel(jobId);
}
