import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { surveySite } from "@podferry/backend-batch/survey";
import { messageOf, SetupError } from "@podferry/core";
import { loadConfig, usualConfigFile } from "../config/load.ts";
import { serialize } from "../print/serialize.ts";
import { note } from "../print/terminal.ts";
import { doctor } from "./doctor.ts";

export interface InitOptions {
  readonly config?: string;
  readonly login?: string;
  readonly workDir?: string;
  readonly partition?: string;
  readonly account?: string;
  readonly force?: boolean;
}

type Ask = (question: string, suggestion?: string) => Promise<string>;

/** Answers may also come down a pipe. After its end, each is the suggestion. */
async function withQuestions<T>(work: (ask: Ask) => Promise<T>): Promise<T> {
  const lines = createInterface({ input: process.stdin, terminal: false });
  const answers = lines[Symbol.asyncIterator]();
  try {
    return await work(async (question, suggestion = "") => {
      process.stderr.write(`${question}${suggestion && ` [${suggestion}]`}: `);
      const answer: string = (await answers.next()).value?.trim() || suggestion;
      if (!process.stdin.isTTY) process.stderr.write(`${answer}\n`);
      return answer;
    });
  } finally {
    lines.close();
  }
}

async function backendFor(ask: Ask, options: InitOptions): Promise<object> {
  const login = options.login ?? (await ask("Login, as you give it to ssh (empty if this is the login node)"));
  const host = login.replace(/^ssh\s+/, "") || undefined;
  if (host && !/^[^-\s]\S*$/.test(host))
    throw new SetupError(
      `"${login}" is not a login`,
      "give USER@HOST, or an alias of ~/.ssh/config that has the other options",
    );
  const site = await surveySite(host).catch((error) => {
    throw new SetupError(messageOf(error), `check that this works with no prompt: ssh ${host} true`);
  });
  const [first, second] = site.schedulers;
  if (!first)
    throw new SetupError(
      `${host ?? "this machine"} has neither sbatch nor condor_submit`,
      "give the login from which you submit jobs",
    );
  const type = second ? await ask(`Scheduler (${site.schedulers.join(", ")})`, first) : first;
  note(`found ${type}`);
  const suggestion = site.directories[0] && `${site.directories[0]}/podferry`;
  const workDir =
    options.workDir ?? (await ask("A directory that the compute nodes see, for jobs, images and results", suggestion));
  const offersChoice = type === "slurm" && site.partitions.length > 1;
  const partition =
    options.partition ??
    (offersChoice ? await ask(`Partition (${site.partitions.join(", ")})`, site.partitions[0]) : undefined);
  const job = { partition, account: options.account };
  return {
    type,
    ssh: host && { host },
    workDir,
    setup: site.needsLoginShell ? "true" : undefined,
    job: partition || job.account ? job : undefined,
  };
}

export async function init(options: InitOptions): Promise<number> {
  const file = options.config ?? (process.env.PODFERRY_CONFIG || usualConfigFile());
  if (existsSync(file) && !options.force)
    throw new SetupError(`${file} exists`, "add --force to replace it, or --config to write another");
  const backend = await withQuestions((ask) => backendFor(ask, options));
  await mkdir(dirname(file), { recursive: true });
  const draft = `${file}.new`;
  try {
    await writeFile(draft, serialize({ backend }, { output: "yaml" }), { mode: 0o600 });
    await loadConfig(draft);
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
  note(`wrote ${file}; checking it with a trial job`);
  return doctor(await loadConfig(file));
}
