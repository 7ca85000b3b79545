// Arguments, such as `slurm apptainer`, choose among the cases.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { isTerminal, type PodStatus, type Provider } from "@podferry/core";
import { applyPodDefaults } from "@podferry/core/manifest";
import { labLogin, startLab } from "@podferry/lab";
import { type Scheduler, withBatchProvider } from "./batch-site.ts";
import { compare, elapsedMs } from "./measure.ts";

const INIT = ["init-1", "init-2"];
const APPS = ["app-1", "app-2", "app-3"];
const POLL_MS = 5;
const BARE_TIMEOUT_MS = 120_000;

const image = (await startLab("images"))("LAB_BUSYBOX_SIF");
const LAUNCHERS = { plain: "/bin/true", apptainer: `apptainer --silent exec --containall ${image} true` };

const SUBMIT = {
  slurm: "sbatch --output=/dev/null job.sh",
  htcondor: "condor_submit executable=job.sh should_transfer_files=YES request_memory=1024 /dev/null -queue 1",
};

/** Both schedulers work in cycles, and runs that follow each other at once would meet the same point of each. */
const desynchronise = (): Promise<void> => sleep(1000 + Math.random() * 2000);

/** From the create to the final status. */
async function throughPodferry(provider: Provider): Promise<number> {
  const instant = (name: string) => ({ name, image, command: ["true"] });
  const spec = { restartPolicy: "Never", initContainers: INIT.map(instant), containers: APPS.map(instant) };
  const pod = applyPodDefaults({ metadata: { name: "bench" }, spec });
  const { promise: ended, stop } = finalStatus(provider);
  await desynchronise();
  const figure = await elapsedMs(() => provider.create({ pod }).then(() => ended));
  stop();
  if ((await ended).phase !== "Succeeded") throw new Error(`the pod failed: ${JSON.stringify(await ended)}`);
  await provider.forget(pod.metadata.uid);
  return figure;
}

function finalStatus(provider: Provider): { promise: Promise<PodStatus>; stop: () => void } {
  let stop = (): void => {};
  const promise = new Promise<PodStatus>((resolve) => {
    stop = provider.watch((notice) => {
      if (notice.type === "status" && isTerminal(notice.pod.status)) resolve(notice.pod.status);
    });
  });
  return { promise, stop };
}

/** From a submit over an open SSH connection until the job's last act, a file, shows on the submit host. */
async function bare(
  ssh: (...args: string[]) => Promise<unknown>,
  dir: string,
  submit: string,
  command: string,
): Promise<number> {
  const lines = ["#!/bin/sh", "set -e", "export PATH=/usr/local/bin:/usr/bin:/bin", ...INIT.map(() => command)];
  const script = [...lines, ...APPS.map(() => `${command} &`), "wait", ": >finished"].join("\n");
  await desynchronise();
  return elapsedMs(async () => {
    await ssh(`mkdir -p ${dir} && cd ${dir} && echo '${script}' >job.sh && chmod +x job.sh && ${submit}`);
    for (const end = Date.now() + BARE_TIMEOUT_MS; !existsSync(`${dir}/finished`); await sleep(POLL_MS)) {
      if (Date.now() > end) throw new Error(`the bare job in ${dir} did not finish`);
    }
  });
}

async function measure(scheduler: Scheduler, launcher: keyof typeof LAUNCHERS): Promise<void> {
  const lab = await startLab(scheduler);
  const login = labLogin(lab);
  const workDir = `${lab("LAB_SSH_WORKDIR")}/bench-${process.pid}`;
  const options = [`UserKnownHostsFile=${login.knownHostsFile}`, `ControlPath=${workDir}.socket`, "ControlMaster=auto"];
  const route = [...options, "ControlPersist=60"].flatMap((option) => ["-o", option]);
  route.push("-F", "none", "-i", `${login.privateKeyFile}`, "-p", `${login.port}`, `${login.user}@${login.host}`);
  const ssh = (...args: string[]): Promise<unknown> => promisify(execFile)("ssh", [...route, ...args]);
  try {
    await withBatchProvider(scheduler, { ssh: login, workDir, launcher }, (provider) =>
      compare({
        work: `a pod of two init and three instant app containers on ${scheduler}, launcher ${launcher}`,
        ours: { name: "podferry", run: () => throughPodferry(provider) },
        beside: {
          name: "bare submit",
          run: () => bare(ssh, `${workDir}/${randomUUID()}`, SUBMIT[scheduler], LAUNCHERS[launcher]),
        },
        target: 1.5,
        rounds: 15,
      }),
    );
  } finally {
    await ssh("-O", "exit").catch(() => {});
    await rm(workDir, { recursive: true, force: true });
  }
}

for (const scheduler of ["slurm", "htcondor"] as const) {
  for (const launcher of ["plain", "apptainer"] as const) {
    if (process.argv.slice(2).every((word) => word === scheduler || word === launcher))
      await measure(scheduler, launcher);
  }
}
