import { execFile, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export type LabService = "cluster" | "kubelet" | "docker" | "images" | "sshd" | "slurm" | "htcondor" | "site";

type Need = "root" | "apt-get" | "micromamba";

const NEEDS: Readonly<Record<LabService, readonly Need[]>> = {
  cluster: ["micromamba"],
  kubelet: ["root", "apt-get", "micromamba"],
  docker: ["root", "apt-get"],
  images: ["root", "apt-get", "micromamba"],
  sshd: ["root", "apt-get"],
  slurm: ["root", "apt-get", "micromamba"],
  htcondor: ["root", "apt-get", "micromamba"],
  site: ["root", "apt-get", "micromamba"],
};

function has(need: Need): boolean {
  if (need === "root") return process.getuid?.() === 0;
  return spawnSync("sh", ["-c", 'command -v "$0"', need]).status === 0;
}

/** For `describe.runIf`. A suite that lacks something says so, and in CI fails instead. */
export function canRun(suite: string, lacking: readonly string[]): boolean {
  if (lacking.length === 0) return true;
  const message = `SKIPPED SUITE "${suite}": it needs ${lacking.join(", ")}`;
  if (process.env.CI) throw new Error(`${message}, and CI skips nothing`);
  process.stderr.write(`\n*** ${message} ***\n`);
  return false;
}

export function labAvailable(suite: string, ...services: readonly LabService[]): boolean {
  const needs = new Set(services.flatMap((service) => NEEDS[service]));
  const lacking = [...needs].filter((need) => !has(need));
  return canRun(suite, lacking);
}

/** A service, or a separate copy of one (1 to 9) that a test may disturb. Each such test needs a number of its own. */
export type LabTarget = LabService | LabCopy;

interface LabCopy {
  readonly service: "cluster" | "kubelet" | "htcondor" | "site";
  readonly instance: number;
  /** Settings of the service's script, such as `LAB_EVICTION_SECONDS`. */
  readonly env?: Readonly<Record<string, string>>;
}

/** Runs one verb of a service's script, and returns what it printed. */
export async function runLab(target: LabTarget, ...args: readonly string[]): Promise<string> {
  const service = typeof target === "string" ? target : target.service;
  const env =
    typeof target === "string" ? process.env : { ...process.env, ...target.env, LAB_INSTANCE: String(target.instance) };
  const script = fileURLToPath(new URL(`../${service}.sh`, import.meta.url));
  const { stdout } = await promisify(execFile)(script, args, { env, maxBuffer: 64 * 2 ** 20 });
  return stdout;
}

const started = new Map<string, Promise<(name: string) => string>>();

/** Starts the service unless it is up, and returns a reader of the variables that its `env` verb prints. */
export function startLab(target: LabTarget): Promise<(name: string) => string> {
  // To ask a service whether it is up costs a login or a pull. Only private copies go down while tests run.
  if (typeof target !== "string") return start(target);
  const key = `${process.env.LAB_DIR}/${target}`;
  const starting = started.get(key) ?? start(target);
  started.set(key, starting);
  return starting;
}

async function start(target: LabTarget): Promise<(name: string) => string> {
  await runLab(target, "up");
  const exports = await runLab(target, "env");
  const { stdout } = await promisify(execFile)("bash", ["-c", `${exports}\nenv -0`], {
    env: { PATH: process.env.PATH },
  });
  const entries = stdout.split("\0");
  return (name) => {
    const entry = entries.find((candidate) => candidate.startsWith(`${name}=`));
    if (entry === undefined) throw new Error(`the lab service ${JSON.stringify(target)} does not set ${name}`);
    return entry.slice(name.length + 1);
  };
}
