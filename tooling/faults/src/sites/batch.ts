import { rm } from "node:fs/promises";
import { join } from "node:path";
import { labLogin, publicBusybox, runLab, startLab } from "@podferry/lab";
import { FaultyLink } from "@podferry/testkit/faulty-link";
import type { Ground, Site } from "./site.ts";

const SCHEDULERS = {
  slurm: { daemon: "slurmctld", listJobs: ["squeue", "--noheader", "--format=%j"] },
  htcondor: { daemon: "condor_schedd", listJobs: ["condor_q", "-allusers", "-autoformat", "Iwd"] },
} as const;

export async function batchSite(type: keyof typeof SCHEDULERS, { tag, dir }: Ground): Promise<Site> {
  const lab = await startLab(type);
  const { daemon, listJobs } = SCHEDULERS[type];
  const { link, ssh } = await FaultyLink.toSshd(labLogin(lab), join(dir, "known_hosts"));
  const workDir = join(lab("LAB_SSH_WORKDIR"), tag);
  const ledgerDir = join(lab(type === "slurm" ? "LAB_SSH_WORKDIR" : "LAB_SSH_SHARED_WORKDIR"), `${tag}-ledger`);
  // The service has a PID namespace of its own, so this finds the lab's daemon and no other.
  const daemonPids = (await runLab(type, "run", "pidof", daemon)).trim().split(" ");
  const signalDaemon = (signal: string): Promise<string> => runLab(type, "run", "kill", `-${signal}`, ...daemonPids);
  return {
    backend: { type, ssh, workDir, queryIntervalSeconds: 2 },
    images: publicBusybox(await startLab("images")),
    ledgerDir,
    remoteDirs: [workDir],
    faults: {
      "cut SSH": (meanwhile) => link.whileDown(meanwhile),
      "stall the scheduler": async (meanwhile) => {
        await signalDaemon("STOP");
        await meanwhile().finally(() => signalDaemon("CONT"));
      },
    },
    async leftovers(uids) {
      const jobs = await runLab(type, "run", ...listJobs);
      return jobs.split("\n").filter((job) => uids.some((uid) => job.includes(uid)));
    },
    async close() {
      link.close();
      await Promise.all([workDir, ledgerDir].map((path) => rm(path, { recursive: true, force: true })));
    },
  };
}
