import { posix } from "node:path";
import { taskOutputFile } from "@podferry/job-runner/protocol";
import { MISSING_INPUT, SPOOLING_HOLD } from "./htcondor-output.ts";
import { JOB_SCRIPT, JOB_STDERR, JOB_STDOUT, type JobSpec } from "./scheduler.ts";

/** HTCondor's own default is too little for Node. */
const DEFAULT_MEMORY_MIB = 1024;
const SPOOLING_TIMEOUT_SECONDS = 1800;
// As long as HTCondor itself keeps a spooled job that has completed.
const KEPT_SECONDS = 10 * 24 * 3600;
// Removing a spooled job would otherwise delete its logs with its spool.
const HAS_OUTPUT = "JobStatus == 4 || (JobStatus == 3 && NumJobStarts > 0 && StageOutFinish =?= undefined)";
// HTCondor has no switch against running an evicted job again. This one can match no second machine.
const FIRST_START = "(NumJobStarts ?: 0) == 0";
const RELEASES = 10;
const RELEASE_AFTER_SECONDS = 10;
const WAS_PURGED = [
  `HoldReasonCode =?= ${MISSING_INPUT.code} && HoldReasonSubCode =?= ${MISSING_INPUT.subCode}`,
  `(NumHolds ?: 1) <= PodferryReleases && time() - EnteredCurrentStatus >= ${RELEASE_AFTER_SECONDS}`,
].join(" && ");

/** For the text that we put in submit files and constraints, where no quoting is safe from macros. */
export function plain(text: string): string {
  if (!/^[\w.+@=/-]+$/.test(text)) throw new Error(`HTCondor cannot be given ${JSON.stringify(text)} safely`);
  return text;
}

function lines(commands: Readonly<Record<string, string | number | boolean | undefined>>): string[] {
  return Object.entries(commands).flatMap(([name, value]) => (value === undefined ? [] : [`${name} = ${value}`]));
}

export function submitFile(job: JobSpec, ownerId: string, spooled: boolean): string {
  const { request, array } = job;
  // HTCondor keeps only the last of a command, and each of these conditions must count.
  const joined = (command: string, operator: string, ours: readonly string[]): string | undefined =>
    [...ours, ...request.directives.flatMap((line) => new RegExp(`^${command} = (.+)`, "i").exec(line)?.[1] ?? [])]
      .map((condition) => `(${condition})`)
      .join(` ${operator} `) || undefined;
  const stuckSpooling = `HoldReasonCode =?= ${SPOOLING_HOLD} && time() - QDate > ${SPOOLING_TIMEOUT_SECONDS}`;
  const overridable = lines({
    request_cpus: request.cpus,
    request_memory: `${request.memoryMiB ?? DEFAULT_MEMORY_MIB}M`,
    request_disk: request.diskMiB && `${request.diskMiB}M`,
    request_gpus: request.gpus || undefined,
    require_gpus:
      request.gpus && request.gpuKind
        ? `regexp("^[^a-z0-9]*${plain(request.gpuKind).replace(/[-._]/g, "[^a-z0-9]+")}[^a-z0-9]*(?!.)", DeviceName, "i")`
        : undefined,
    // allowed_execute_duration was seen to leave a job running for minutes past its limit.
    allowed_job_duration: request.timeLimitSeconds,
    accounting_group: request.account && plain(request.account),
  });
  const hasOutput = Boolean(job.outputFiles?.length);
  // At a job's end the shadow makes its initial directory anew, even if the pod has been forgotten by then.
  const staysOutOfDir = !spooled && !hasOutput;
  const inDir = (file: string): string => plain(staysOutOfDir ? posix.resolve(job.dir, file) : file);
  const fixed = lines({
    initialdir: staysOutOfDir ? "/" : undefined,
    universe: request.tasks ? "parallel" : "vanilla",
    machine_count: request.tasks,
    // By default the first node's end would stop the others.
    "My.ParallelShutdownPolicy": request.tasks && '"WAIT_FOR_ALL"',
    executable: inDir(JOB_SCRIPT),
    output: array ? undefined : inDir(JOB_STDOUT),
    error: array ? `${plain(job.dir)}/${taskOutputFile("$(ProcId)")}` : inDir(JOB_STDERR),
    max_materialize: array?.most,
    // Or condor_submit may create those two, whose arrival tells that the job is over.
    skip_filechecks: true,
    should_transfer_files: "YES",
    // With both, a job that is removed, held or evicted returns its logs as one that exits does.
    when_to_transfer_output: hasOutput ? "ON_EXIT_OR_EVICT" : "ON_EXIT",
    "My.SpoolOnEvict": false,
    leave_in_queue: spooled ? `(${HAS_OUTPUT}) && time() - EnteredCurrentStatus < ${KEPT_SECONDS}` : undefined,
    transfer_input_files: job.inputFiles?.map(inDir).join(",") || undefined,
    transfer_output_files: job.outputFiles?.map(plain).join(",") || '""',
    want_io_proxy: job.usesChirp ?? false,
    job_max_vacate_time: Math.ceil(job.graceSeconds),
    requirements: joined("requirements", "&&", [FIRST_START]),
    periodic_remove: joined("periodic_remove", "||", spooled ? [stuckSpooling] : []),
    periodic_hold: joined("periodic_hold", "||", []),
    periodic_release: joined("periodic_release", "||", spooled ? [] : [WAS_PURGED]),
    "My.PodferryReleases": spooled ? undefined : RELEASES,
    "My.PodferryOwner": `"${plain(ownerId)}"`,
    "My.PodferryPod": `"${plain(job.allocationId)}"`,
  });
  return [...overridable, ...request.directives, ...fixed, array ? `queue ${array.count}` : "queue", ""].join("\n");
}
