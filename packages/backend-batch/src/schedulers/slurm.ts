import { taskOutputFile } from "@podferry/job-runner/protocol";
import type { SlurmConfig } from "../config.ts";
import { setupLines } from "../provision/setup-script.ts";
import { runChecked } from "../ssh/checked-run.ts";
import { quoteAll } from "../ssh/quote.ts";
import type { SiteShell } from "../ssh/site-shell.ts";
import { type BatchScheduler, JOB_SCRIPT, JOB_STDERR, JOB_STDOUT, jobScript } from "./scheduler.ts";
import { parseSinfo, SINFO_FORMAT } from "./slurm-machines.ts";
import { requestOptions } from "./slurm-options.ts";
import { endFromOutput, parseSacct, parseSbatch, parseSqueue, SACCT_FORMAT, SQUEUE_FORMAT } from "./slurm-output.ts";

// An account's profile may set these. A filter among them would hide jobs, and a hidden job looks gone.
const FILTERS = ["ACCOUNT", "LICENSES", "LOCAL", "NAMES", "PARTITION", "QOS", "STATES", "USERS", "FORMAT", "FORMAT2"];
const UNSET = `unset ${[
  ...FILTERS.map((name) => `SQUEUE_${name}`),
  ...["ACCOUNT", "BATCH", "FULL", "INTERACTIVE", "NAME", "PARTITION", "QOS", "STATE", "USER", "WCKEY"].map(
    (name) => `SCANCEL_${name}`,
  ),
  "SACCT_LOCAL",
  ...["FORMAT", "LOCAL", "PARTITION"].map((name) => `SINFO_${name}`),
  ...["ARRAY_INX", "CLUSTERS", "WAIT"].map((name) => `SBATCH_${name}`),
].join(" ")}`;

const NO_SUCH_JOB = /^(scancel: error: .*(Invalid job id specified|already completing or completed)\n)+$/;

export function slurmScheduler(
  shell: SiteShell,
  { setup, cluster }: Pick<SlurmConfig, "setup" | "cluster">,
  ownerId: string,
): BatchScheduler {
  const namePrefix = `podferry.${ownerId}.`;
  const at = cluster === undefined ? [] : [`--clusters=${cluster}`];
  /** A job that names no cluster may start on any of a federation. Where there is none, its option changes nothing. */
  const anywhere = (option: string): string => quoteAll(at.length > 0 ? at : [option]);
  const scancel = quoteAll(["scancel", ...at]);
  const call = async (purpose: string, script: string, args: readonly string[]): Promise<string> =>
    (
      await runChecked(shell, purpose, `${setupLines(setup, 1)}${UNSET}\n${script}`, { args, harmless: NO_SUCH_JOB })
    ).toString();
  return {
    name: "slurm",
    render(job) {
      const { array } = job;
      const [stdout, stderr] = [JOB_STDOUT, JOB_STDERR].map((file) => (array ? taskOutputFile("%a") : file));
      // The last option wins, so ours follow the directives. One that lacks its value swallows only the spare first.
      const ours = [
        "--parsable",
        "--parsable",
        ...at,
        "--no-requeue",
        `--job-name=${namePrefix}${job.allocationId}`,
        `--chdir=${job.dir}`,
        `--output=${job.dir}/${stdout}`,
        `--error=${job.dir}/${stderr}`,
        "--open-mode=append",
        ...(array ? [`--array=0-${array.count - 1}%${array.most}`] : []),
      ];
      const warning = `--signal=B:USR2@${Math.min(Math.ceil(job.graceSeconds), 65_535)}`;
      const words = [warning, ...requestOptions(job.request), ...ours, JOB_SCRIPT];
      return {
        files: { [JOB_SCRIPT]: jobScript(job) },
        command: `(${UNSET}; exec sbatch --ignore-pbs ${quoteAll(words)})`,
      };
    },
    prepare: async () => {},
    readSubmit: parseSbatch,
    async query() {
      const squeue = `SLURM_TIME_FORMAT=%s squeue ${anywhere("--sibling")} --user="$(id -un)" --all --noheader --states=all --Format="$1"`;
      return parseSqueue(await call("query Slurm", squeue, [SQUEUE_FORMAT]), namePrefix);
    },
    async history(ids) {
      if (ids.length === 0) return [];
      // Many sites keep no accounts, and there sacct fails.
      const sacct = `sacct ${anywhere("--federation")} -X -n -P -j "$1" -o "$2" || true`;
      const text = await call("read Slurm's accounts", sacct, [ids.join(","), SACCT_FORMAT]);
      return parseSacct(text, namePrefix).filter((job) => job.state.phase === "ended");
    },
    async machines() {
      const sinfo = `sinfo ${anywhere("--federation")} --all --Node --noheader --Format="$1"`;
      return parseSinfo(await call("list Slurm's machines", sinfo, [SINFO_FORMAT]));
    },
    async cancelQueued(id) {
      await call("cancel the Slurm job", `${scancel} --state=PENDING "$1"`, [id]);
    },
    async throttle(id, most) {
      const update = `${quoteAll(["scontrol", ...at])} update JobId="$1" ArrayTaskThrottle="$2"`;
      await call("change the Slurm array", update, [id, String(most)]);
    },
    async terminate(id, { isGang = false } = {}) {
      // Without the state filter, scancel would wait for a queued job to start.
      await call("signal the Slurm job", `${scancel} --state=RUNNING ${isGang ? "" : "--batch"} --signal=TERM "$1"`, [
        id,
      ]);
    },
    async cancel(ids) {
      if (ids.length > 0) await call("cancel Slurm jobs", `${scancel} "$@"`, ids);
    },
    async cancelByTag(allocationId) {
      await call("cancel the Slurm job", `${scancel} --user="$(id -un)" --name="$1"`, [namePrefix + allocationId]);
    },
    remoteExec(id, command, host) {
      const options = ["--overlap", "--unbuffered", "--quiet", "--nodes=1", "--ntasks=1", "--mpi=none", "--chdir=/"];
      return quoteAll([
        "srun",
        ...at,
        `--jobid=${id}`,
        ...options,
        ...(host ? [`--nodelist=${host}`] : []),
        ...command,
      ]);
    },
    endFromOutput,
  };
}
