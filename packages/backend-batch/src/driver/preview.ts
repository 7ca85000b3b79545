import type { PodInput, Preview } from "@podferry/core";
import { arrayJobId, gangId, isArrayPool, poolJobId } from "../allocation/ids.ts";
import { poolNamed, poolRequest } from "../request/plan-pool.ts";
import type { JobSpec } from "../schedulers/scheduler.ts";
import { draftAllocation } from "./binding.ts";
import { describeArray, describeJob, describePoolJob } from "./job-script.ts";
import { place } from "./placement.ts";
import type { WholeSite } from "./whole-site.ts";

export async function preview(site: WholeSite, input: PodInput): Promise<Preview> {
  const { config, scheduler } = site;
  const { refusals, warnings, gang, pool } = await place(site, input);
  const { uid, namespace } = input.pod.metadata;
  const isOnClusterNetwork = input.network?.cluster !== undefined;

  async function jobOf(count: number): Promise<JobSpec> {
    const provisioned = await site.provision();
    const named = poolNamed(config, pool ?? "");
    if (pool && named) {
      const request = poolRequest(named, config, scheduler.name, namespace);
      return describePoolJob(site, provisioned, poolJobId(pool, "KEY", "ID"), request);
    }
    const known = { gang: gang && { id: gangId(uid), name: gang.name, size: gang.members } };
    const state = draftAllocation(site, input, gang?.members ?? 1, known);
    if (!pool || !input.array) return describeJob(site, provisioned, state, isOnClusterNetwork);
    const shape = { id: arrayJobId(pool, "ID"), count, most: input.array.parallelism, isOnClusterNetwork };
    return describeArray(site, provisioned, state, shape);
  }

  async function submission(count: number): Promise<string> {
    const { files, command } = scheduler.render(await jobOf(count));
    return [
      `# Submitted with:\n# ${command}\n`,
      ...Object.entries(files).map(([name, text]) => `# ${name}\n${text}`),
    ].join("\n");
  }

  return { refusals, warnings, queue: { arraySize: isArrayPool(pool) ? config.maxQueuedJobs : undefined, submission } };
}
