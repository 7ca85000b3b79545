import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { type LabTarget, labLogin, publicBusybox, runLab, startLab } from "@podferry/lab";
import { waitUntil } from "@podferry/testkit/eventually";
import { FaultyLink } from "@podferry/testkit/faulty-link";
import { whileFull } from "../small-disk.ts";
import type { Ground, Site } from "./site.ts";

export interface Scheduler {
  readonly type: "slurm" | "htcondor";
  readonly service: LabTarget;
  readonly daemon: string;
  /** Prints a line for each job, with its pod's uid. */
  readonly listJobs: readonly string[];
  /** The variable that names a directory which jobs see. */
  readonly sharedDir: string;
}

interface BatchSite extends Site {
  readonly lab: (name: string) => string;
  /** The service's own view of the files, mounts included. */
  readonly root: string;
}

/** Room for podferry's Node.js, twice while it is uploaded again. */
const QUOTA = "256m";

/** What the two schedulers share: a private copy of the service, the way to it, and a work directory with a quota. */
export async function batchSite(scheduler: Scheduler, { tag, dir }: Ground): Promise<BatchSite> {
  const { type, service, daemon, listJobs, sharedDir } = scheduler;
  const admin = (...command: readonly string[]): Promise<string> => runLab(service, "run", ...command);
  await runLab(service, "down");
  const lab = await startLab(service);
  const root = (await runLab(service, "root")).trim();
  const { link, ssh } = await FaultyLink.toSshd(labLogin(lab), join(dir, "known_hosts"));
  const workDir = join(lab("LAB_SSH_WORKDIR"), tag);
  const ledgerDir = join(lab(sharedDir), `${tag}-ledger`);
  await admin("mount", "--mkdir", "-t", "tmpfs", "-o", `size=${QUOTA},uid=${ssh.user},mode=755`, "quota", workDir);
  // The service has a PID namespace of its own, so this finds its daemon and no other.
  const daemonPids = (await admin("pidof", daemon)).trim().split(" ");
  return {
    lab,
    root,
    backend: { type, ssh: { ...ssh, keepAliveSeconds: 1 }, workDir, queryIntervalSeconds: 2 },
    images: publicBusybox(await startLab("images")),
    ledgerDir,
    remoteDirs: () => [root + workDir],
    faults: {
      "cut SSH": (meanwhile) => link.whileDown(meanwhile),
      // The site hears nothing of it, so the old connection's processes live on beside the new one's.
      "black-hole SSH": async (meanwhile) => {
        await waitUntil("a connection", () => link.isInUse);
        const { dials } = link;
        link.silence();
        await meanwhile();
        await waitUntil("podferry to connect again", () => link.dials > dials);
      },
      "stall the scheduler": async (meanwhile) => {
        await admin("kill", "-STOP", ...daemonPids);
        await meanwhile().finally(() => admin("kill", "-CONT", ...daemonPids));
      },
      "fill the quota": (meanwhile) => whileFull(root + workDir, meanwhile),
      // A site purges old files. Those of jobs are new, but programs and images are written once.
      "purge the work directory": async (meanwhile) => {
        const old = (await readdir(root + workDir)).filter((name) => name !== "jobs");
        for (const name of old) await rm(join(root + workDir, name), { recursive: true, force: true, maxRetries: 5 });
        await meanwhile();
      },
    },
    async leftovers(uids) {
      return (await admin(...listJobs)).split("\n").filter((job) => [...uids, "pool."].some((id) => job.includes(id)));
    },
    async close() {
      link.close();
      await runLab(service, "down");
      await Promise.all([workDir, ledgerDir].map((path) => rm(path, { recursive: true, force: true })));
    },
  };
}

/** The same site, where pods share jobs. */
export function withSharing(site: Site, sharing: NonNullable<Site["sharing"]>): Site {
  const small = { cpus: 3, memoryMiB: 1536, maxJobs: 2, idleSeconds: 10 };
  return { ...site, sharing, backend: { ...site.backend, pools: { small } } };
}
