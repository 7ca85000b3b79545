import { posix } from "node:path";
import { SPOOLING_HOLD } from "./htcondor-output.ts";
import { JOB_SCRIPT, JOB_STDERR, JOB_STDOUT, type JobSpec } from "./scheduler.ts";

/** HTCondor's own default is too little for Node. */
const DEFAULT_MEMORY_MIB = 1024;
const SPOOLING_TIMEOUT_SECONDS = 1800;
// HTCondor has no switch against running an evicted job again. This one can match no second machine.
const FIRST_START = "(NumJobStarts ?: 0) == 0";

/** For the text that we put in submit files and constraints, where no quoting is safe from macros. */
export function plain(text: string): string {
  if (!/^[\w.+@=/-]+$/.test(text)) throw new Error(`HTCondor cannot be given ${JSON.stringify(text)} safely`);
  return text;
}

function lines(commands: Readonly<Record<string, string | number | boolean | undefined>>): string[] {
  return Object.entries(commands).flatMap(([name, value]) => (value === undefined ? [] : [`${name} = ${value}`]));
}

export function submitFile(job: JobSpec, ownerId: string, spooled: boolean): string {
  const { request } = job;
  const conditions = request.directives.flatMap((line) => /^requirements = (.+)/i.exec(line)?.[1] ?? []);
  const stuckSpooling = `HoldReasonCode =?= ${SPOOLING_HOLD} && time() - QDate > ${SPOOLING_TIMEOUT_SECONDS}`;
  const overridable = lines({
    request_cpus: request.cpus,
    request_memory: request.memoryMiB ?? DEFAULT_MEMORY_MIB,
    request_disk: request.diskMiB && request.diskMiB * 1024,
    request_gpus: request.gpus || undefined,
    // allowed_execute_duration was seen to leave a job running for minutes past its limit.
    allowed_job_duration: request.timeLimitSeconds,
    accounting_group: request.account && plain(request.account),
    periodic_remove: spooled ? stuckSpooling : undefined,
  });
  // At a job's end the shadow makes its initial directory anew, even if the pod has been forgotten by then.
  const staysOutOfDir = !spooled && !job.outputFiles?.length;
  const inDir = (file: string): string => plain(staysOutOfDir ? posix.resolve(job.dir, file) : file);
  const fixed = lines({
    initialdir: staysOutOfDir ? "/" : undefined,
    universe: "vanilla",
    executable: inDir(JOB_SCRIPT),
    output: inDir(JOB_STDOUT),
    error: inDir(JOB_STDERR),
    stream_output: !spooled,
    stream_error: !spooled,
    should_transfer_files: "YES",
    when_to_transfer_output: "ON_EXIT",
    transfer_input_files: job.inputFiles?.map(inDir).join(",") || undefined,
    transfer_output_files: job.outputFiles?.map(plain).join(",") || '""',
    want_io_proxy: true,
    job_max_vacate_time: Math.ceil(job.graceSeconds),
    requirements: [FIRST_START, ...conditions].map((condition) => `(${condition})`).join(" && "),
    "My.PodferryOwner": `"${plain(ownerId)}"`,
    "My.PodferryPod": `"${plain(job.allocationId)}"`,
  });
  return [...overridable, ...request.directives, ...fixed, "queue", ""].join("\n");
}
