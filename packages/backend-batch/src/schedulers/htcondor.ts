import type { BackendContext } from "@podferry/core";
import type { HtcondorConfig } from "../config.ts";
import { setupLines } from "../provision/setup-script.ts";
import { runChecked } from "../ssh/checked-run.ts";
import { quoteAll } from "../ssh/quote.ts";
import type { SiteShell } from "../ssh/site-shell.ts";
import { CONDOR_STATUS, parseCondorStatus } from "./htcondor-machines.ts";
import { AD_ATTRIBUTES, parseAds, parseCondorSubmit } from "./htcondor-output.ts";
import { plain, submitFile } from "./htcondor-submit-file.ts";
import { siteToken } from "./htcondor-token.ts";
import { type BatchScheduler, JOB_SCRIPT, jobScript } from "./scheduler.ts";

const SUBMIT_FILE = "job.sub";
const NO_SUCH_JOB = /Couldn't find\/remove all jobs matching constraint/;

/** The job's side splits and globs the command before bash evaluates it, so only escapes arrive unchanged. */
function bashWord(word: string): string {
  const escaped = (text: string): string => Buffer.from(text).toString("hex").replace(/../g, "\\x$&");
  return /^[\w./-]+$/.test(word) ? word : `$'${word.replace(/[^\w./-]+/g, escaped)}'`;
}

export function htcondorScheduler(
  shell: SiteShell,
  { remote, setup, workDir }: Pick<HtcondorConfig, "remote" | "setup" | "workDir">,
  context: Pick<BackendContext, "ownerId" | "resolvePath">,
): BatchScheduler {
  const tokenDir = `${workDir}/tokens/${context.ownerId}`;
  const token = remote?.tokenFile ? siteToken(shell, context.resolvePath(remote.tokenFile), tokenDir) : undefined;
  const owned = `PodferryOwner =?= "${plain(context.ownerId)}"`;
  const withIds = (ids: readonly string[]): string =>
    `${owned} && member(strcat(ClusterId, ".", ProcId), {${ids.map((id) => `"${plain(id)}"`).join(",")}})`;

  const command = (tool: string, ...args: readonly string[]): string => {
    const schedd = remote ? [tool === "condor_submit" ? "-remote" : "-name", remote.schedd] : [];
    const pool = remote?.pool ? ["-pool", remote.pool] : [];
    return `${token?.environment ?? ""} ${tool} ${quoteAll([...schedd, ...pool, ...args])}`.trim();
  };
  const prepare = async (): Promise<void> => token?.refresh();
  const call = async (purpose: string, script: string, harmless?: RegExp): Promise<Buffer> => {
    await prepare();
    return runChecked(shell, purpose, setupLines(setup, 1) + script, { harmless });
  };
  const list = async (tool: string, ...args: readonly string[]): Promise<string> =>
    (await call("query HTCondor", command(tool, "-json", "-attributes", AD_ATTRIBUTES, ...args))).toString();
  const remove = async (constraint: string): Promise<void> => {
    await call("remove HTCondor jobs", command("condor_rm", "-constraint", constraint), NO_SUCH_JOB);
  };

  const cancel = async (constraint: string): Promise<void> => {
    await remove(constraint);
    if (!remote) return;
    // One that is still stopping stays, for its output and the next cancel.
    const kept = `${constraint} && JobStatus == 3 && NumJobStarts > 0 && RemoteHost =?= undefined`;
    await call("remove HTCondor jobs", command("condor_rm", "-forcex", "-constraint", kept), NO_SUCH_JOB);
  };

  return {
    name: "htcondor",
    render: (job) => ({
      files: { [JOB_SCRIPT]: jobScript(job), [SUBMIT_FILE]: submitFile(job, context.ownerId, remote !== undefined) },
      command: command("condor_submit", "-terse", SUBMIT_FILE),
    }),
    prepare,
    withdrawCredentials: token?.withdraw,
    readSubmit: parseCondorSubmit,
    query: async () => parseAds(await list("condor_q", "-allusers", "-constraint", owned), "queue"),
    async history(ids) {
      if (ids.length === 0) return [];
      // The history is read from its end, and -match stops the search early.
      return parseAds(
        await list("condor_history", "-match", String(ids.length), "-constraint", withIds(ids)),
        "history",
      );
    },
    async machines() {
      // A remote schedd passes its jobs on to machines that it does not list.
      if (remote) return [];
      return parseCondorStatus(
        String(await call("list HTCondor's machines", command("condor_status", ...CONDOR_STATUS))),
      );
    },
    cancelQueued: (id) => remove(`${withIds([id])} && JobStatus == 1`),
    async throttle(id, most) {
      const cluster = String(Number.parseInt(id, 10));
      await call("change the HTCondor cluster", command("condor_qedit", cluster, "JobMaterializeLimit", String(most)));
    },
    terminate: (id) => remove(withIds([id])),
    async cancel(ids) {
      if (ids.length > 0) await cancel(withIds(ids));
    },
    cancelByTag: (allocationId) => cancel(`${owned} && PodferryPod =?= "${plain(allocationId)}"`),
    remoteExec: (id, words, node) =>
      command("condor_ssh_to_job", node ? `${id}.${node}` : id, words.map(bashWord).join(" ")),
    fetchOutput:
      remote &&
      (async (id) => {
        await call("fetch the job's output", command("condor_transfer_data", id));
      }),
  };
}
