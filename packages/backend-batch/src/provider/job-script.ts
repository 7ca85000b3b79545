import { posix } from "node:path";
import type { Pod } from "@podferry/core";
import { DESIRED_FILE, type FileRoute, OUT_DIR } from "@podferry/job-runner/protocol";
import type { Provisioned } from "../provision/provisioned.ts";
import type { JobPlan } from "../request/job-request.ts";
import type { JobSpec } from "../schedulers/scheduler.ts";
import { quote, quoteAll } from "../shell/quote.ts";

const DEFAULT_GRACE_SECONDS = 30;
/** For the runner to send its final status, after the containers' own time. */
const WIND_UP_SECONDS = 10;

export function graceOf(pod: Pod): number {
  return pod.spec.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS;
}

export interface JobParts {
  readonly pod: Pod;
  readonly plan: JobPlan;
  readonly site: Provisioned;
  readonly route: FileRoute;
  readonly dir: string;
  /** Files that the compute node needs besides the runner and Node. */
  readonly imageFiles: readonly string[];
}

/** The pod itself travels in the desired state, so none of its text is in the script but a permitted `pre-exec`. */
export function describeJob({ pod, plan, site, route, dir, imageFiles }: JobParts): JobSpec {
  const transferred = route !== "shared";
  const runner = transferred ? `"$PWD"/${quote(posix.basename(site.runnerPath))}` : quote(site.runnerPath);
  const script = [
    // HTCondor would hold a job that failed early for its missing output, and hide the cause.
    ...(route === "transfer" ? [`mkdir -p ${OUT_DIR}`] : []),
    site.preamble({ transferred }),
    `podferry_dir=$PWD podferry_node=$node podferry_runner=${runner}`,
    ...(plan.preExec === undefined ? [] : [`eval ${quote(plan.preExec)} >&2 || exit`, 'cd "$podferry_dir" || exit']),
    // `exec`, because the scheduler's gentle signal goes to the script's own process.
    `exec "$podferry_node" "$podferry_runner" ${quoteAll(["run", route, dir])}`,
  ].join("\n");
  const job = {
    podUid: pod.metadata.uid,
    dir,
    script,
    request: plan.request,
    graceSeconds: graceOf(pod) + WIND_UP_SECONDS,
  };
  if (!transferred) return job;
  const programs = [site.runnerPath, ...(site.uploadedNodePath === undefined ? [] : [site.uploadedNodePath])];
  return {
    ...job,
    inputFiles: [...programs, DESIRED_FILE, ...imageFiles],
    outputFiles: route === "transfer" ? [OUT_DIR] : [],
  };
}
