import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { runLab } from "@podferry/lab";
import { waitUntil } from "@podferry/testkit/eventually";
import { batchSite } from "./batch.ts";
import type { Ground, Interruption, Site } from "./site.ts";

/** Stops the startd and all below it before it kills them, so that none sees another end. */
const KILL_EXECUTE_POINT = `
freeze() { kill -STOP "$1"; echo "$1"; for child in $(pgrep -P "$1"); do freeze "$child"; done; }
kill -KILL $(freeze "$(pidof -s condor_startd)" 2>/dev/null) 2>/dev/null; :`;

export async function htcondorSite(ground: Ground): Promise<Site> {
  const service = { service: "htcondor", instance: ground.instance, env: { LAB_LEASE_SECONDS: "20" } } as const;
  const listJobs = ["condor_q", "-allusers", "-autoformat", "GlobalJobId", "PodferryPod"];
  const sharedDir = "LAB_SSH_SHARED_WORKDIR";
  const site = await batchSite({ type: "htcondor", service, daemon: "condor_schedd", listJobs, sharedDir }, ground);
  const admin = (...command: readonly string[]): Promise<string> => runLab(service, "run", ...command);
  // Sending 100 MB with each job would take most of the campaign's time.
  const nodePath = join(site.lab(sharedDir), "node");
  await copyFile(process.execPath, nodePath);
  const running = async (): Promise<string[]> =>
    (await admin("condor_q", "-allusers", "-constraint", "JobStatus == 2", "-af:j", "PodferryPod"))
      .split("\n")
      .filter(Boolean);
  const someRunning = (): Promise<string[]> =>
    waitUntil("a job to run", () => running().then((jobs) => jobs.length > 0 && jobs), 5000).catch(() => []);
  const interruptions: Interruption[] = [];
  const idOf = (job: string): string => job.split(" ")[0] ?? "";
  return {
    ...site,
    backend: { ...site.backend, nodePath },
    nodeDisks: [site.lab("LAB_EXECUTE_DIR")],
    faults: {
      ...site.faults,
      "preempt jobs": async (meanwhile) => {
        for (const job of await someRunning()) {
          interruptions.push({ jobId: idOf(job), job, reason: "JobPreempted" });
          // It fails for a job that has just ended.
          await admin("condor_vacate_job", idOf(job)).catch(() => {});
        }
        await meanwhile();
      },
      "kill a compute node": async (meanwhile) => {
        const before = await someRunning();
        await admin("sh", "-c", KILL_EXECUTE_POINT);
        await meanwhile();
        // The schedd thinks that they run until their leases end.
        for (const job of [...before, ...(await running())])
          interruptions.push({ jobId: idOf(job), job, reason: "JobNodeLost" });
        await waitUntil("the master to start a new startd", () => admin("pidof", "condor_startd"));
      },
    },
    interruptions: async () => interruptions,
  };
}
