import { posix } from "node:path";
import { DESIRED_FILE, OUT_DIR, REVISION_FILE, WIND_UP_SECONDS } from "@podferry/job-runner/protocol";
import { type Allocation, graceOf, type LivePod, livePods } from "../allocation/state.ts";
import { type Provisioned, programsOf } from "../provision/provisioned.ts";
import { planJob } from "../request/plan-job.ts";
import type { JobSpec } from "../schedulers/scheduler.ts";
import { quote, quoteAll } from "../ssh/quote.ts";
import type { Site } from "./site.ts";

/** Names the submits that the scheduler's limits count together. */
export function laneOf({ config, scheduler }: Site, state: Allocation): string {
  const { partition, account, directives } = planJob(
    (livePods(state)[0] as LivePod).pod,
    config,
    scheduler.name,
  ).request;
  const sharing = directives.filter((text) =>
    /^(--(partition|account|qos|clusters?)\b|-[pAqM]|accounting_group)/i.test(text),
  );
  return JSON.stringify([partition, account, sharing]);
}

/** For podferry to make up for a purge, and then for NFS to forget that a name was missing. */
const PURGE_PATIENCE_SECONDS = 120;

/** Where the node cannot see the work directory at all, waiting would not help. */
function awaitFiles(workDir: string, paths: readonly string[]): string {
  return `podferry_waited=0
for podferry_file in ${quoteAll(paths)}; do until [ -e "$podferry_file" ]; do
  [ -d ${quote(workDir)} ] && [ $((podferry_waited += 1)) -le ${PURGE_PATIENCE_SECONDS} ] && sleep 1 && continue
  echo "podferry: $podferry_file is not on $(uname -n); backend.workDir must be shared, or was purged" >&2; exit 1
done; done
cd "$PWD" 2>/dev/null`;
}

/**
 * The job asks for what the allocation's one pod needs. The pod itself travels in the desired state, so none of its
 * text is in the script but a permitted `pre-exec`.
 */
export function describeJob(
  site: Site,
  provisioned: Provisioned,
  state: Allocation,
  isOnClusterNetwork: boolean,
): JobSpec {
  const { uid, pod, launcher, images = {} } = livePods(state)[0] as LivePod;
  const { runnerPath, launcherPaths, preamble } = provisioned;
  const { kind } = site.transport;
  const dir = `${site.jobsDir}/${state.id}`;
  const mountedLayers = Object.values(images).reduce((sum, image) => sum + (image.mountedLayers ?? 0), 0);
  const { preExec, request } = planJob(pod, site.config, site.scheduler.name, { mountedLayers, isOnClusterNetwork });
  const transferred = kind !== "shared";
  const programsDir = transferred ? '"$PWD"' : quote(dir);
  const runner = `${programsDir}/${quote(posix.basename(runnerPath))}`;
  const usesChirp = transferred && site.config.chirp !== false;
  const needed = [...programsOf(provisioned), REVISION_FILE].map((path) => `${dir}/${posix.basename(path)}`);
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
    // `exec`, because the scheduler's gentle signal goes to the script's own process.
    `exec "$podferry_node" "$podferry_runner" ${quoteAll(["run", kind, dir, uid])}`,
  ].join("\n");
  const job = { allocationId: state.id, dir, script, request, graceSeconds: graceOf(pod) + WIND_UP_SECONDS };
  if (!transferred) return job;
  const imageFiles = Object.values(images)
    .filter(({ isTransferred }) => isTransferred)
    .flatMap(({ path, files = [] }) => [path, ...files.map((name) => posix.join(posix.dirname(path), name))]);
  const inputFiles = [
    ...programsOf({ ...provisioned, launcherPaths: launcher === "plain" ? [] : launcherPaths }).map((path) =>
      posix.basename(path),
    ),
    ...(kind === "transfer" ? [DESIRED_FILE] : []),
    ...new Set(imageFiles),
  ];
  return { ...job, usesChirp, inputFiles, outputFiles: kind === "transfer" ? [OUT_DIR] : [] };
}
