import { posix } from "node:path";
import { DESIRED_FILE, OUT_DIR, WIND_UP_SECONDS } from "@podferry/job-runner/protocol";
import { type Allocation, graceOf, type LivePod, livePods, usesImages } from "../allocation/state.ts";
import type { Provisioned } from "../provision/provisioned.ts";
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

/**
 * The job asks for what the allocation's one pod needs. The pod itself travels in the desired state, so none of its
 * text is in the script but a permitted `pre-exec`.
 */
export function describeJob(site: Site, provisioned: Provisioned, state: Allocation): JobSpec {
  const { uid, pod, launcher, images = {} } = livePods(state)[0] as LivePod;
  const { runnerPath, uploadedNodePath, launcherPaths, preamble } = provisioned;
  const { kind } = site.transport;
  const dir = `${site.jobsDir}/${state.id}`;
  const mountedLayers = Object.values(images).reduce((sum, image) => sum + (image.mountedLayers ?? 0), 0);
  const { preExec, request } = planJob(pod, site.config, site.scheduler.name, mountedLayers);
  const transferred = kind !== "shared";
  const runner = transferred ? `"$PWD"/${quote(posix.basename(runnerPath))}` : quote(runnerPath);
  const script = [
    // HTCondor would hold a job that failed early for its missing output, and hide the cause.
    ...(kind === "transfer" ? [`mkdir -p ${OUT_DIR}`] : []),
    // The warning of the time limit would end the script.
    "trap '' USR2",
    preamble({ transferred }),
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
    runnerPath,
    ...(uploadedNodePath === undefined ? [] : [uploadedNodePath]),
    ...(kind === "transfer" ? [DESIRED_FILE] : []),
    ...(usesImages(launcher) ? launcherPaths : []),
    ...new Set(imageFiles),
  ];
  return { ...job, inputFiles, outputFiles: kind === "transfer" ? [OUT_DIR] : [] };
}
