import { readFileSync } from "node:fs";
import { runLab } from "@podferry/lab";
import { waitUntil } from "@podferry/testkit/eventually";
import { batchSite } from "./batch.ts";
import type { Ground, Interruption, Site } from "./site.ts";

const NODES = ["c1", "c2"];
const REASONS: Readonly<Record<string, Interruption["reason"]>> = {
  PREEMPTED: "JobPreempted",
  NODE_FAIL: "JobNodeLost",
};
/** Longer than two queries, so that a miss can still outlast a job. NFS's 30 s would only make the campaign slow. */
const MISS_SECONDS = "5";

/** The lab's site of several hosts. */
export async function slurmSite(ground: Ground): Promise<Site> {
  const service = { service: "site", instance: ground.instance, env: { LAB_MISS_SECONDS: MISS_SECONDS } } as const;
  const listJobs = ["squeue", "--noheader", "--format=%j %Z"];
  const scheduler = { type: "slurm", service, daemon: "slurmctld", listJobs, sharedDir: "LAB_SSH_WORKDIR" } as const;
  const site = await batchSite(scheduler, ground);
  const ask = async (...command: readonly string[]): Promise<string[]> =>
    (await runLab(service, "run", ...command, "--noheader")).split("\n").filter(Boolean);
  const busyNode = (): Promise<string> =>
    waitUntil("a job to run", async () => (await ask("squeue", "--states=RUNNING", "--format=%B")).at(0), 5000).catch(
      () => "c1",
    );
  const rootOf = (host: string): string =>
    `${site.root}/proc/${readFileSync(`${site.root}/run/hosts/${host}`, "utf8").trim()}/root`;
  return {
    ...site,
    remoteDirs: () => [...site.remoteDirs(), ...["login", ...NODES].map((host) => `${rootOf(host)}/dev/shm`)],
    nodeDisks: ["login", ...NODES].map((host) => `${site.lab("LAB_SITE_DISKS")}/${host}`),
    faults: {
      ...site.faults,
      "preempt jobs": async (meanwhile) => {
        await Promise.all([runLab(service, "preempt", await busyNode()), meanwhile()]);
      },
      "kill a compute node": async (meanwhile) => {
        const node = await busyNode();
        await runLab(service, "kill", node);
        await meanwhile();
        await runLab(service, "revive", node);
      },
    },
    async interruptions() {
      const jobs = await ask(
        "sacct",
        "--allusers",
        // By default it would begin at midnight.
        "--starttime=now-7days",
        "--allocations",
        "--duplicates",
        "-P",
        "-o",
        "State,JobIDRaw,JobName,WorkDir",
      );
      return jobs.flatMap((job) => {
        const [state = "", jobId = ""] = job.split("|");
        const reason = REASONS[state];
        return reason ? [{ jobId, job, reason }] : [];
      });
    },
  };
}
