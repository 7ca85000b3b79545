import type { TransportKind } from "../protocol/job-directory.ts";
import { claimPod, type HostedPod } from "./hosted-pod.ts";
import { JobHost } from "./job-host.ts";
import { JOB_LOG } from "./job-log.ts";
import { transportOf } from "./transport.ts";

/** Runs the job's pods side by side, and returns the job's exit code, which is only for the site's accounting. */
export async function runJob(kind: TransportKind, jobDir: string, uids: readonly string[]): Promise<number> {
  const transport = transportOf(kind, jobDir);
  const host = new JobHost(transport);
  const pods: HostedPod[] = [];
  for (const uid of uids) {
    const pod = await claimPod(transport.open(uid));
    if (pod) pods.push(pod);
    else JOB_LOG.error({}, `pod ${uid} has been started before or was taken back, so this job does not run it`);
  }
  if (pods.length === 0) return 1;
  void host.warned.then(() => host.stopBeforeTimeLimit());
  const statuses = await Promise.all(pods.map((pod) => host.run(pod)));
  await host.close();
  return statuses.every(({ phase }) => phase === "Succeeded") ? 0 : 1;
}
