import type { Check } from "@podferry/core";
import { failedCheck, runCheck } from "@podferry/provider-kit/checks";
import { parseJson } from "@podferry/system/json";
import { ownWorkDirOf, workDirsInUse } from "../driver/logins.ts";
import type { BatchParts } from "../driver/open-site.ts";
import { type SiteConfig, transportKindOf } from "../driver/site.ts";
import { provisioner } from "../provision/provision.ts";
import type { Provisioned } from "../provision/provisioned.ts";
import { readRunner } from "../runner-file.ts";
import { runChecked } from "../ssh/checked-run.ts";
import { checkSite } from "./site-checks.ts";
import { runTrial, type Trial, troubleIn } from "./trial-job.ts";

function schedulerCheck({ scheduler }: BatchParts): Promise<Check> {
  const fix = "log in to a submit host, or put the scheduler's commands on PATH in backend.setup";
  return runCheck("scheduler", () => scheduler.query().then(() => `${scheduler.name} answers`), fix);
}

/** Without it no job is submitted, and the trial would wait as if for the queue. */
function agentNodeCheck({ shell }: BatchParts, { preamble }: Provisioned): Promise<Check> {
  const script = `${preamble()}\n"$node" --version`;
  return runCheck("Node on the submit host", async () => String(await runChecked(shell, "start Node", script)).trim());
}

function jobCheck({ start: { jobId, status }, hasStarted, findings }: Trial): Check {
  if (hasStarted && findings.size === 0) {
    const detail = `job ${jobId} ran a pod, but its stderr did not come back, so what the node lacks is unknown`;
    return { name: "trial job", result: "warning", detail, fix: "try a pod with podferry run" };
  }
  if (hasStarted) return { name: "trial job", result: "ok", detail: `job ${jobId} started a container and entered it` };
  if (status.reason === "DeadlineExceeded") {
    const fix = "try again when the queue is shorter, and check that backend.job asks for what the site has";
    return { name: "trial job", result: "warning", detail: "the job did not start in five minutes", fix };
  }
  const fix = "correct backend.job, or what the message names; the compute nodes must see a shared backend.workDir";
  return {
    name: "trial job",
    result: "failed",
    detail: troubleIn(status) ?? `${status.reason}: ${status.message}`,
    fix,
  };
}

function launcherChecks({ findings }: Trial): Check[] {
  const survey = findings.get("survey");
  if (!survey) return [];
  const checks = survey.isOk ? parseJson(survey.said) : undefined;
  return Array.isArray(checks) ? checks : [{ name: "launcher", result: "failed", detail: survey.said }];
}

/** Only a matter of speed, and only where the compute nodes read the cache. */
function squashfsCheck({ config, scheduler }: BatchParts, { hasStarted, hasSquashfs }: Trial): Check | undefined {
  const isWanted = transportKindOf(scheduler.name, config) === "shared" && ["auto", "native"].includes(config.launcher);
  if (!hasStarted || !isWanted) return undefined;
  const name = "squashfs";
  if (hasSquashfs) return { name, result: "ok", detail: "layers are kept ready to mount" };
  const detail = "the submit host has no mksquashfs that reads tar and writes zstd, so each job unpacks its images";
  return { name, result: "warning", detail, fix: "load squashfs-tools 4.6 or later in backend.setup" };
}

function fileSystemCheck({ config, scheduler }: BatchParts, { findings }: Trial): Check | undefined {
  const name = "shared file system";
  const isShared = findings.get("shared")?.isOk;
  if (isShared === undefined) return undefined;
  const isExpected = transportKindOf(scheduler.name, config) === "shared";
  const detail = `the compute node ${isShared ? "sees" : "does not see"} ${config.workDir}`;
  if (isShared === isExpected)
    return { name, result: "ok", detail: isShared ? detail : `${detail}, so files are sent` };
  const fix = isShared
    ? "set backend.sharedFileSystem to true, to spare each job the copies"
    : "choose a shared backend.workDir, or set backend.sharedFileSystem to false";
  return { name, result: isShared ? "warning" : "failed", detail, fix };
}

async function* checkBatch(parts: BatchParts): AsyncIterable<Check> {
  try {
    let isFit = true;
    for await (const check of checkSite(parts.shell, parts.config)) {
      isFit &&= check.result !== "failed";
      yield check;
    }
    if (!isFit) return;
    const scheduler = await schedulerCheck(parts);
    yield scheduler;
    if (scheduler.result === "failed") return;
    const provisioned = await provisioner(parts.shell, parts.config, await readRunner())();
    const agentNode = await agentNodeCheck(parts, provisioned);
    yield agentNode;
    if (agentNode.result === "failed") return;
    const trial = await runTrial(parts);
    const node = trial.findings.get("node");
    const checks = [
      jobCheck(trial),
      node && ({ name: "Node in a job", result: "ok", detail: node.said } as const),
      ...launcherChecks(trial),
      squashfsCheck(parts, trial),
      fileSystemCheck(parts, trial),
      trial.remoteExec,
    ];
    yield* checks.filter((check) => check !== undefined);
  } catch (error) {
    yield failedCheck("trial job", error, "correct what the message names");
  } finally {
    await parts.scheduler.withdrawCredentials?.();
    await parts.shell.close();
  }
}

/** Each login's trial job is charged to the first team that has that login. */
export async function* checkLogins(
  config: SiteConfig,
  connect: (ownWorkDir: string | undefined) => BatchParts,
): AsyncIterable<Check> {
  for (const ownWorkDir of workDirsInUse(config)) {
    const parts = connect(ownWorkDir);
    const team = config.teams?.find((each) => ownWorkDirOf(config, each) === ownWorkDir);
    const directives = [config.job, team?.job].flatMap((job) => job?.directives ?? []);
    const job = { ...config.job, ...team?.job, directives };
    const suffix = ownWorkDir === undefined ? "" : ` (${team?.namespaces.join(", ")})`;
    for await (const check of checkBatch({ ...parts, config: { ...parts.config, job, teams: undefined, pools: {} } }))
      yield { ...check, name: check.name + suffix };
  }
}
