import type { SlurmConfig } from "../config.ts";
import { setupLines } from "../provision/setup-script.ts";
import type { JobRequest } from "../request/job-request.ts";
import { runChecked } from "../ssh/checked-run.ts";
import { quoteAll } from "../ssh/quote.ts";
import type { SiteShell } from "../ssh/site-shell.ts";
import { type BatchScheduler, JOB_SCRIPT, JOB_STDERR, JOB_STDOUT, jobScript } from "./scheduler.ts";
import { endFromOutput, parseSacct, parseSbatch, parseSqueue, SACCT_FORMAT, SQUEUE_FORMAT } from "./slurm-output.ts";

// An account's profile may set these. A filter among them would hide jobs, and a hidden job looks gone.
const FILTERS = ["ACCOUNT", "LICENSES", "NAMES", "PARTITION", "QOS", "STATES", "USERS", "FORMAT", "FORMAT2"];
const UNSET = `unset ${[
  ...FILTERS.map((name) => `SQUEUE_${name}`),
  ...["ACCOUNT", "BATCH", "INTERACTIVE", "NAME", "PARTITION", "QOS", "STATE"].map((name) => `SCANCEL_${name}`),
  ...["ARRAY_INX", "CLUSTERS", "WAIT"].map((name) => `SBATCH_${name}`),
].join(" ")}`;

const NO_SUCH_JOB = /^(scancel: error: .*(Invalid job id specified|already completing or completed)\n)+$/;

function requestOptions(request: JobRequest): string[] {
  const isGiven = (pattern: RegExp): boolean => request.directives.some((directive) => pattern.test(directive));
  const minutes = request.timeLimitSeconds && Math.ceil(request.timeLimitSeconds / 60);
  const options = {
    nodes: 1,
    // sbatch refuses two ways of asking for one resource, so a directive's way replaces ours.
    "cpus-per-task": isGiven(/^--cpus-per-gpu/) ? undefined : request.cpus,
    mem: isGiven(/^--mem-per-/) ? undefined : request.memoryMiB && `${request.memoryMiB}M`,
    gres: isGiven(/^--gpus/) || request.gpus === 0 ? undefined : `gpu:${request.gpus}`,
    time: minutes,
    partition: request.partition,
    account: request.account,
  };
  return Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : [`--${name}=${value}`]));
}

export function slurmScheduler(
  shell: SiteShell,
  { setup }: Pick<SlurmConfig, "setup">,
  ownerId: string,
): BatchScheduler {
  const namePrefix = `podferry.${ownerId}.`;
  const call = async (purpose: string, script: string, args: readonly string[]): Promise<string> =>
    (
      await runChecked(shell, purpose, `${setupLines(setup, 1)}${UNSET}\n${script}`, { args, harmless: NO_SUCH_JOB })
    ).toString();
  return {
    name: "slurm",
    render(job) {
      // The last option wins, so ours follow the directives. One that lacks its value swallows only the spare first.
      const ours = [
        "--parsable",
        "--parsable",
        "--no-requeue",
        `--job-name=${namePrefix}${job.allocationId}`,
        `--chdir=${job.dir}`,
        `--output=${job.dir}/${JOB_STDOUT}`,
        `--error=${job.dir}/${JOB_STDERR}`,
        "--open-mode=append",
      ];
      const warning = `--signal=B:USR2@${Math.min(Math.ceil(job.graceSeconds), 65_535)}`;
      const words = [warning, ...requestOptions(job.request), ...job.request.directives, ...ours, JOB_SCRIPT];
      return {
        files: { [JOB_SCRIPT]: jobScript(job) },
        command: `(${UNSET}; exec sbatch --ignore-pbs ${quoteAll(words)})`,
      };
    },
    prepare: async () => {},
    readSubmit: parseSbatch,
    async query() {
      const squeue = `SLURM_TIME_FORMAT=%s squeue --user="$(id -un)" --all --noheader --states=all --Format="$1"`;
      return parseSqueue(await call("query Slurm", squeue, [SQUEUE_FORMAT]), namePrefix);
    },
    async history(ids) {
      if (ids.length === 0) return [];
      // Many sites keep no accounts, and there sacct fails.
      const text = await call("read Slurm's accounts", `sacct -X -n -P -j "$1" -o "$2" || true`, [
        ids.join(","),
        SACCT_FORMAT,
      ]);
      return parseSacct(text, namePrefix).filter((job) => job.state.phase === "ended");
    },
    async terminate(id) {
      // Without the state filter, scancel would wait for a queued job to start.
      await call("signal the Slurm job", `scancel --state=RUNNING --batch --signal=TERM "$1"`, [id]);
    },
    async cancel(ids) {
      if (ids.length > 0) await call("cancel Slurm jobs", `scancel "$@"`, ids);
    },
    async cancelByTag(allocationId) {
      await call("cancel the Slurm job", `scancel --user="$(id -un)" --name="$1"`, [namePrefix + allocationId]);
    },
    remoteExec(id, command) {
      const options = ["--overlap", "--unbuffered", "--quiet", "--nodes=1", "--ntasks=1", "--mpi=none", "--chdir=/"];
      return quoteAll(["srun", `--jobid=${id}`, ...options, ...command]);
    },
    endFromOutput,
  };
}
