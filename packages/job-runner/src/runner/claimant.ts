import { readFileSync } from "node:fs";
import { CLAIMANT_PREFIX } from "../protocol/job-directory.ts";
import { claimPod, type HostedPod, type Place } from "./hosted-pod.ts";
import type { PodDirectory } from "./transport.ts";

/** This job's id at its scheduler, and its number if it is a task of an array. */
export function ownJob(): { readonly id: string; readonly task: number } {
  const { _CONDOR_JOB_AD: adFile, SLURM_JOB_ID: id = "", SLURM_ARRAY_TASK_ID: task } = process.env;
  if (!adFile) return { id, task: Number(task) };
  const ad = readFileSync(adFile, "utf8");
  const [cluster, proc] = [/^ClusterId = (\d+)/m, /^ProcId = (\d+)/m].map((line) => line.exec(ad)?.[1]);
  return { id: `${cluster}.${proc}`, task: Number(proc) };
}

/** Whoever reads the claim then knows which jobs can have it, even if they die before a report. */
export async function claimAs(dir: PodDirectory, jobId: string, place: Place): Promise<HostedPod | undefined> {
  const mark = CLAIMANT_PREFIX + jobId;
  if (!(await dir.files.createExclusively(mark))) return undefined;
  let pod: HostedPod | undefined;
  try {
    pod = await claimPod(dir, place);
    return pod;
  } finally {
    if (!pod) await dir.files.remove(mark);
  }
}
