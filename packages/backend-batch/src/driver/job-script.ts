/** No pod's text is in a job's script but a permitted `pre-exec`: pods travel in their desired states. */
import { posix } from "node:path";
import { byRank } from "@podferry/core/spec";
import {
  DESIRED_FILE,
  GANG_FAILED_FILE,
  OFFERS_FILE,
  OUT_DIR,
  REVISION_FILE,
  TASKS_FILE,
  WIND_UP_SECONDS,
} from "@podferry/job-runner/protocol";
import { type Allocation, graceOf, type LivePod, livePods } from "../allocation/state.ts";
import { type Provisioned, programsOf } from "../provision/provisioned.ts";
import type { JobPlan, JobRequest } from "../request/job-request.ts";
import { gangPlanOf } from "../request/plan-gang.ts";
import { planJob } from "../request/plan-job.ts";
import type { JobSpec } from "../schedulers/scheduler.ts";
import { quote, quoteAll } from "../ssh/quote.ts";
import type { Site } from "./site.ts";

/** For podferry to make up for a purge, and then for NFS to forget that a name was missing. */
const PURGE_PATIENCE_SECONDS = 120;
/** A pool's job is submitted before its pods' grace periods are known. */
const POOL_GRACE_SECONDS = 300;
const RUNNER = '"$podferry_node" "$podferry_runner"';

/** What the job asks for. */
export function planOf({ config, scheduler }: Site, state: Allocation, isOnClusterNetwork = false): JobPlan {
  const plans = livePods(state).map(({ pod, images = {} }) => {
    const mountedLayers = Object.values(images).reduce((sum, image) => sum + (image.mountedLayers ?? 0), 0);
    return planJob(pod, config, scheduler.name, { mountedLayers, isOnClusterNetwork });
  });
  return state.gang ? gangPlanOf(plans) : (plans[0] as JobPlan);
}

/** Names the submits that the scheduler's limits count together. */
export function laneOf(site: Site, state: Allocation): string {
  const { partition, account, directives } = planOf(site, state).request;
  const sharing = directives.filter((text) =>
    /^(--(partition|account|qos|clusters?)\b|-[pAqM]|accounting_group)/i.test(text),
  );
  return JSON.stringify([partition, account, sharing]);
}

/** Where the node cannot see the work directory at all, waiting would not help. */
function awaitFiles(workDir: string, paths: readonly string[]): string {
  return `podferry_waited=0
for podferry_file in ${quoteAll(paths)}; do until [ -e "$podferry_file" ]; do
  [ -d ${quote(workDir)} ] && [ $((podferry_waited += 1)) -le ${PURGE_PATIENCE_SECONDS} ] && sleep 1 && continue
  echo "podferry: $podferry_file is not on $(uname -n); backend.workDir must be shared, or was purged" >&2; exit 1
done; done
cd "$PWD" 2>/dev/null`;
}

interface Contents extends Pick<JobSpec, "request" | "graceSeconds"> {
  readonly id: string;
  /** Paths, relative to the job's directory, that show that podferry has filled it. */
  readonly awaited: readonly string[];
  readonly preExec?: string;
  /** The script's last lines. */
  readonly start: (dir: string) => string;
  readonly needsLauncher?: boolean;
  readonly imageFiles?: readonly string[];
}

function describe(site: Site, provisioned: Provisioned, contents: Contents): JobSpec {
  const { id, request, graceSeconds, awaited, preExec, start, needsLauncher = true, imageFiles = [] } = contents;
  const { runnerPath, launcherPaths, preamble } = provisioned;
  const { kind } = site.transport;
  const dir = `${site.jobsDir}/${id}`;
  const transferred = kind !== "shared";
  const programsDir = transferred ? '"$PWD"' : quote(dir);
  const runner = `${programsDir}/${quote(posix.basename(runnerPath))}`;
  const usesChirp = transferred && site.config.chirp !== false;
  const namesOf = (paths: readonly string[]): string[] => paths.map((path) => posix.basename(path));
  const needed = [...namesOf(programsOf(provisioned)), ...awaited].map((path) => posix.join(dir, path));
  const script = [
    // HTCondor would hold a job that failed early for its missing output, and hide the cause.
    ...(kind === "transfer" ? [`mkdir -p ${OUT_DIR}`] : []),
    // The warning of the time limit would end the script.
    "trap '' USR2",
    // The starter names a proxy even to a job that asked for none.
    ...(transferred && !usesChirp ? ["export _CONDOR_CHIRP_CONFIG="] : []),
    ...(transferred ? [] : [awaitFiles(site.config.workDir, needed)]),
    preamble(programsDir),
    `podferry_dir=$PWD podferry_node=$node podferry_runner=${runner}`,
    ...(preExec === undefined ? [] : [`eval ${quote(preExec)} >&2 || exit`, 'cd "$podferry_dir" || exit']),
    start(dir),
  ].join("\n");
  const job = { allocationId: id, dir, script, request, graceSeconds: graceSeconds + WIND_UP_SECONDS };
  if (!transferred) return job;
  const inputFiles = [
    ...namesOf(programsOf({ ...provisioned, launcherPaths: needsLauncher ? launcherPaths : [] })),
    ...(kind === "transfer" ? [DESIRED_FILE] : []),
    ...new Set(imageFiles),
  ];
  return { ...job, usesChirp, inputFiles, outputFiles: kind === "transfer" ? [OUT_DIR] : [] };
}

/** `exec`, because the scheduler's gentle signal goes to the script's own process. */
const execRunner = (...args: readonly string[]): string => `exec ${RUNNER} ${quoteAll(args)}`;

/** Only on the machine's network can a pod reach PMIx, which listens on the loopback. */
function startSlurmGang(member: string, members: readonly LivePod[]): string {
  const hasHostNetwork = members.some(({ pod }) => pod.spec.hostNetwork);
  const options = `--ntasks=${members.length} --export=ALL --input=none --wait=0 --kill-on-bad-exit=1 --mpi=$podferry_mpi`;
  return `podferry_mpi=none
${hasHostNetwork ? "srun --mpi=list 2>&1 | grep -qw pmix && podferry_mpi=pmix" : ""}
trap : TERM
srun ${options} \${SLURM_CPUS_PER_TASK:+--cpus-per-task=$SLURM_CPUS_PER_TASK} ${member} && [ ! -e ${GANG_FAILED_FILE} ]`;
}

/** HTCondor runs the script on each node. If a runner is killed, a second finds the pod claimed, and tells the others. */
function startCondorGang(member: string): string {
  return `${member} & podferry_pid=$!
trap 'kill -TERM $podferry_pid; wait $podferry_pid; exit' TERM
wait $podferry_pid || exec ${member}`;
}

function startOf({ scheduler, transport }: Site, { gang }: Allocation, pods: readonly LivePod[], dir: string): string {
  const args = [transport.kind, dir, ...pods.map(({ uid }) => uid)];
  if (!gang) return execRunner("run", ...args);
  const member = `${RUNNER} gang ${quoteAll(args)}`;
  return scheduler.name === "slurm" ? startSlurmGang(member, pods) : startCondorGang(member);
}

export function describeJob(
  site: Site,
  provisioned: Provisioned,
  state: Allocation,
  isOnClusterNetwork: boolean,
): JobSpec {
  const pods = livePods(state).sort((a, b) => byRank(a.pod, b.pod));
  const images = pods.flatMap((pod) => Object.values(pod.images ?? {}));
  return describe(site, provisioned, {
    ...planOf(site, state, isOnClusterNetwork),
    id: state.id,
    graceSeconds: Math.max(...pods.map(({ pod }) => graceOf(pod))),
    awaited: state.gang ? [] : [REVISION_FILE],
    start: (dir) => startOf(site, state, pods, dir),
    needsLauncher: pods.some(({ launcher }) => launcher !== "plain"),
    imageFiles: images
      .filter(({ isTransferred }) => isTransferred)
      .flatMap(({ path, files = [] }) => [path, ...files.map((name) => posix.join(posix.dirname(path), name))]),
  });
}

export function describePoolJob(site: Site, provisioned: Provisioned, id: string, request: JobRequest): JobSpec {
  const start = (dir: string): string => execRunner("pool", site.transport.kind, dir);
  return describe(site, provisioned, { id, request, graceSeconds: POOL_GRACE_SECONDS, awaited: [OFFERS_FILE], start });
}

/** `state` is that of any of its pods, which are all alike. */
export function describeArray(
  site: Site,
  provisioned: Provisioned,
  state: Allocation,
  { id, isOnClusterNetwork, ...array }: NonNullable<JobSpec["array"]> & { id: string; isOnClusterNetwork: boolean },
): JobSpec {
  const job = describe(site, provisioned, {
    ...planOf(site, state, isOnClusterNetwork),
    id,
    graceSeconds: Math.max(...livePods(state).map(({ pod }) => graceOf(pod))),
    awaited: [TASKS_FILE],
    start: (dir) => execRunner("task", site.transport.kind, dir),
  });
  return { ...job, array };
}
