import { type Check, failedCheck, runCheck } from "@podferry/core";
import type { BatchParts } from "../provider/provider.ts";
import { routeOf, trustsPods } from "../provider/site.ts";
import { provisioner } from "../provision/provision.ts";
import type { Provisioned } from "../provision/provisioned.ts";
import { readRunner } from "../runner-file.ts";
import { runChecked } from "../shell/checked-run.ts";
import { checkSite } from "./site-checks.ts";
import { runTrial, type Trial } from "./trial-job.ts";

function schedulerCheck({ scheduler }: BatchParts): Promise<Check> {
  const fix = "log in to a submit host, or put the scheduler's commands on PATH in backend.setup";
  return runCheck("scheduler", () => scheduler.query().then(() => `${scheduler.name} answers`), fix);
}

/** Without it no job is submitted, and the trial would wait as if for the queue. */
function agentNodeCheck({ shell }: BatchParts, { preamble }: Provisioned): Promise<Check> {
  const script = `${preamble({ transferred: false })}\n"$node" --version`;
  return runCheck("Node on the submit host", async () => String(await runChecked(shell, "start Node", script)).trim());
}

function jobCheck({ start: { jobId, status }, hasStarted, findings }: Trial): Check {
  if (hasStarted && findings.size === 0) {
    const detail = `job ${jobId} ran a pod, but its stderr did not come back, so the launcher is unchecked`;
    return { name: "trial job", result: "warning", detail, fix: "try a pod with podferry run" };
  }
  if (hasStarted) return { name: "trial job", result: "ok", detail: `job ${jobId} ran a pod` };
  if (status.reason === "DeadlineExceeded") {
    const fix = "try again when the queue is shorter, and check that backend.job asks for what the site has";
    return { name: "trial job", result: "warning", detail: "the job did not start in five minutes", fix };
  }
  const fix = "correct backend.job, or what the message names; the compute nodes must see a shared backend.workDir";
  return { name: "trial job", result: "failed", detail: `${status.reason}: ${status.message}`, fix };
}

function launcherCheck(
  { config, context }: BatchParts,
  { hasApptainer }: Provisioned,
  { findings }: Trial,
): Check | undefined {
  const name = "launcher";
  const chosen = config.launcher === "auto" ? (hasApptainer ? "apptainer" : "bubblewrap") : config.launcher;
  if (chosen === "plain") return { name, result: "ok", detail: "plain: commands come from the compute node" };
  const finding = findings.get(chosen);
  if (!finding) return undefined;
  if (finding.isOk) return { name, result: "ok", detail: `${chosen} works on the compute node` };
  const isTrusted = trustsPods(context);
  const fallsBack = config.launcher === "auto" && !hasApptainer && isTrusted;
  return {
    name,
    result: fallsBack ? "warning" : "failed",
    detail: `${chosen} does not work on the compute node${fallsBack ? ", so pods run unisolated" : ""}: ${finding.said}`,
    fix: "load Apptainer in backend.setup, set backend.apptainer.path, or choose another backend.launcher",
  };
}

function fileSystemCheck({ config, scheduler }: BatchParts, { findings }: Trial): Check | undefined {
  const name = "shared file system";
  const isShared = findings.get("shared")?.isOk;
  if (isShared === undefined) return undefined;
  const isExpected = routeOf(scheduler.name, config) === "shared";
  const detail = `the compute node ${isShared ? "sees" : "does not see"} ${config.workDir}`;
  if (isShared === isExpected)
    return { name, result: "ok", detail: isShared ? detail : `${detail}, so files are sent` };
  if (isShared)
    return {
      name,
      result: "warning",
      detail,
      fix: "set backend.sharedFileSystem to true, to spare each job the copies",
    };
  return {
    name,
    result: "failed",
    detail,
    fix: "choose a shared backend.workDir, or set backend.sharedFileSystem to false",
  };
}

export async function* checkBatch(parts: BatchParts): AsyncIterable<Check> {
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
      launcherCheck(parts, provisioned, trial),
      fileSystemCheck(parts, trial),
      trial.reachIn,
    ];
    yield* checks.filter((check) => check !== undefined);
  } catch (error) {
    yield failedCheck("trial job", error, "correct what the message names");
  } finally {
    await parts.scheduler.withdrawCredentials?.();
    await parts.shell.close();
  }
}
