/** One job at the lab's schedulers, through podferry or bare, timed alike. */

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { htcondorBackend, slurmBackend } from "@podferry/backend-batch";
import type { Backend, PodSpec } from "@podferry/core";
import { type LabLogin, labLogin, startLab } from "@podferry/lab";
import { TestProvider } from "@podferry/testkit/test-provider";
import { elapsedMs } from "./measure.ts";
import { timePod } from "./time-pod.ts";

export type Scheduler = "slurm" | "htcondor";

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

export async function throughPodferry(rig: TestProvider, spec: PodSpec): Promise<{ ms: number; output: string }> {
  await awaitTurn();
  return timePod(rig, spec);
}

/** `config` is as a user writes it. */
export async function withBatchProvider(
  scheduler: Scheduler,
  config: object,
  work: (rig: TestProvider) => Promise<void>,
): Promise<void> {
  const backend: Backend = scheduler === "slurm" ? slurmBackend : htcondorBackend;
  const rig = await TestProvider.open(backend, config);
  await work(rig).finally(() => rig.abandon());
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
