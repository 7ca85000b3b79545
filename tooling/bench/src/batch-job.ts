/** One job at the lab's schedulers, through podferry or bare, timed alike. */
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { PodSpec, PodStatus, Provider } from "@podferry/core";
import { containersOf } from "@podferry/core/spec";
import { isTerminal } from "@podferry/core/status";
import { type LabLogin, labLogin, startLab } from "@podferry/lab";
import { applyPodDefaults } from "@podferry/manifest";
import type { Scheduler } from "./batch-site.ts";
import { elapsedMs } from "./measure.ts";

const POLL_MS = 5;
const BARE_TIMEOUT_MS = 120_000;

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

function finalStatus(provider: Provider): { promise: Promise<PodStatus>; stop: () => void } {
  let stop = (): void => {};
  const promise = new Promise<PodStatus>((resolve) => {
    stop = provider.watch((notice) => {
      if (notice.type === "status" && isTerminal(notice.pod.status)) resolve(notice.pod.status);
    });
  });
  return { promise, stop };
}

/** From the create to the final status. `output` is that of all containers, in their order. */
export async function throughPodferry(provider: Provider, spec: PodSpec): Promise<{ ms: number; output: string }> {
  const pod = applyPodDefaults({ metadata: { name: "bench" }, spec: { restartPolicy: "Never", ...spec } });
  const { uid } = pod.metadata;
  const { promise: ended, stop } = finalStatus(provider);
  await awaitTurn();
  const ms = await elapsedMs(() => provider.create({ pod }).then(() => ended));
  stop();
  if ((await ended).phase !== "Succeeded") throw new Error(`the pod failed: ${JSON.stringify(await ended)}`);
  const logs = containersOf(pod).map(async ({ container }) =>
    text(await provider.logs({ uid, container: container.name }, new AbortController().signal)),
  );
  const output = (await Promise.all(logs)).join("");
  await provider.forget(uid);
  return { ms, output };
}

export interface Login {
  readonly login: LabLogin;
  readonly workDir: string;
  /** Runs a script over an open connection. */
  ssh(script: string): Promise<unknown>;
  /** From a submit until the job's last act, a file, shows on the submit host. `output` is its file of that name. */
  bare(lines: readonly string[]): Promise<{ ms: number; output: string }>;
}

export async function withLogin(scheduler: Scheduler, work: (login: Login) => Promise<void>): Promise<void> {
  const lab = await startLab(scheduler);
  const login = labLogin(lab);
  const workDir = `${lab("LAB_SSH_WORKDIR")}/bench-${process.pid}`;
  const options = [`UserKnownHostsFile=${login.knownHostsFile}`, `ControlPath=${workDir}.socket`, "ControlMaster=auto"];
  const route = [...options, "ControlPersist=60"].flatMap((option) => ["-o", option]);
  route.push("-F", "none", "-i", `${login.privateKeyFile}`, "-p", `${login.port}`, `${login.user}@${login.host}`);
  const ssh = (...args: string[]): Promise<unknown> => promisify(execFile)("ssh", [...route, ...args]);

  async function bare(lines: readonly string[]): Promise<{ ms: number; output: string }> {
    const dir = `${workDir}/${randomUUID()}`;
    const start = ["#!/bin/sh", "set -e", "export PATH=/usr/local/bin:/usr/bin:/bin"];
    const script = [...start, ...lines, ": >finished"].join("\n");
    await awaitTurn();
    const ms = await elapsedMs(async () => {
      await ssh(`mkdir -p ${dir} && cd ${dir} && echo '${script}' >job.sh && chmod +x job.sh && ${SUBMIT[scheduler]}`);
      for (const end = Date.now() + BARE_TIMEOUT_MS; !existsSync(`${dir}/finished`); await sleep(POLL_MS)) {
        if (Date.now() > end) throw new Error(`the bare job in ${dir} did not finish`);
      }
    });
    return { ms, output: await readFile(`${dir}/output`, "utf8").catch(() => "") };
  }

  try {
    await work({ login, workDir, ssh, bare });
  } finally {
    await ssh("-O", "exit").catch(() => {});
    await rm(workDir, { recursive: true, force: true });
  }
}
