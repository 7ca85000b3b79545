// Arguments, such as `slurm apptainer`, choose among the cases.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { isTerminal, type PodStatus, type Provider } from "@podferry/core";
import { applyPodDefaults } from "@podferry/core/manifest";
import { labLogin, runLab, startLab } from "@podferry/lab";
import { type Scheduler, withBatchProvider } from "./batch-site.ts";
import { compare, elapsedMs } from "./measure.ts";

const INIT = ["init-1", "init-2"];
const APPS = ["app-1", "app-2", "app-3"];
const POLL_MS = 5;
const BARE_TIMEOUT_MS = 120_000;

const image = (await startLab("images"))("LAB_BUSYBOX_SIF");
const apptainer = (options: string): string => `apptainer --silent exec ${options} ${image} true`;

/** `command` is the bare job's. A pod's containers always have a writable root, which Apptainer is slow to mount. */
const CASES = {
  plain: { launcher: "plain", command: "/bin/true" },
  apptainer: { launcher: "apptainer", command: apptainer("--containall --overlay $(mktemp -dp .)") },
  "apptainer-read-only": { launcher: "apptainer", command: apptainer("--containall") },
};

const SUBMIT = {
  slurm: "sbatch --output=/dev/null job.sh",
  htcondor: "condor_submit executable=job.sh should_transfer_files=YES request_memory=1024 /dev/null -queue 1",
};

/** The timers of both schedulers count whole seconds. */
const CYCLE_MS = 1000;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;
let submits = 0;

/** A job's wait depends on when in the cycle it comes. Random points bunch up; these cover it evenly for each side. */
async function awaitTurn(): Promise<void> {
  await sleep(2 * CYCLE_MS);
  const pointMs = ((submits++ * GOLDEN_RATIO) % 1) * CYCLE_MS;
  await sleep((pointMs - (Date.now() % CYCLE_MS) + CYCLE_MS) % CYCLE_MS);
}

/** From the create to the final status. */
async function throughPodferry(provider: Provider): Promise<number> {
  const instant = (name: string) => ({ name, image, command: ["true"] });
  const spec = { restartPolicy: "Never", initContainers: INIT.map(instant), containers: APPS.map(instant) };
  const pod = applyPodDefaults({ metadata: { name: "bench" }, spec });
  const { promise: ended, stop } = finalStatus(provider);
  await awaitTurn();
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
  await awaitTurn();
  return elapsedMs(async () => {
    await ssh(`mkdir -p ${dir} && cd ${dir} && echo '${script}' >job.sh && chmod +x job.sh && ${submit}`);
    for (const end = Date.now() + BARE_TIMEOUT_MS; !existsSync(`${dir}/finished`); await sleep(POLL_MS)) {
      if (Date.now() > end) throw new Error(`the bare job in ${dir} did not finish`);
    }
  });
}

/**
 * By default HTCondor matches a job as it arrives. With the lab's cycle of one second, half of all jobs wait a second
 * more, and each side's median falls on either half by chance.
 */
async function setNegotiation(timing: "default" | "lab"): Promise<void> {
  const file = "/etc/condor/config.d/60-bench.conf";
  const change = timing === "lab" ? `rm -f ${file}` : `echo 'NEGOTIATOR_INTERVAL = 60' >${file}`;
  await runLab("htcondor", "run", "sh", "-ec", `${change}; condor_reconfig -daemon negotiator`);
}

async function measure(scheduler: Scheduler, name: string, { launcher, command }: typeof CASES.plain): Promise<void> {
  const lab = await startLab(scheduler);
  const login = labLogin(lab);
  const workDir = `${lab("LAB_SSH_WORKDIR")}/bench-${process.pid}`;
  const options = [`UserKnownHostsFile=${login.knownHostsFile}`, `ControlPath=${workDir}.socket`, "ControlMaster=auto"];
  const route = [...options, "ControlPersist=60"].flatMap((option) => ["-o", option]);
  route.push("-F", "none", "-i", `${login.privateKeyFile}`, "-p", `${login.port}`, `${login.user}@${login.host}`);
  const ssh = (...args: string[]): Promise<unknown> => promisify(execFile)("ssh", [...route, ...args]);
  try {
    if (scheduler === "htcondor") await setNegotiation("default");
    await withBatchProvider(scheduler, { ssh: login, workDir, launcher }, (provider) =>
      compare({
        work: `a pod of two init and three instant app containers on ${scheduler}, ${name}`,
        ours: { name: "podferry", run: () => throughPodferry(provider) },
        beside: {
          name: "bare submit",
          run: () => bare(ssh, `${workDir}/${randomUUID()}`, SUBMIT[scheduler], command),
        },
        target: 1.5,
        rounds: 21,
      }),
    );
  } finally {
    if (scheduler === "htcondor") await setNegotiation("lab");
    await ssh("-O", "exit").catch(() => {});
    await rm(workDir, { recursive: true, force: true });
  }
}

for (const scheduler of ["slurm", "htcondor"] as const) {
  for (const [name, sides] of Object.entries(CASES)) {
    if (process.argv.slice(2).every((word) => word === scheduler || word === name))
      await measure(scheduler, name, sides);
  }
}
