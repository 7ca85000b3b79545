import type { ContainerStatus, Pod, PodStatus } from "@podferry/core";
import { endedStatus, isTerminal, withDisruption } from "@podferry/core/status";
import { timestamp } from "@podferry/core/text";
import type { JobEnd, JobState } from "../schedulers/scheduler.ts";

export interface Explanation {
  readonly reason?: string;
  readonly message?: string;
  readonly rejected?: boolean;
  /** The reason of its `DisruptionTarget`, if it is to have one whatever `reason` is. */
  readonly disruption?: string;
}

export type EndedState = Extract<JobState, { phase: "ended" }>;

/** Endings that are no fault of the pod's, in Kubernetes' words. A Job's `podFailurePolicy` can retry them. */
const DISRUPTIONS: ReadonlyMap<string | undefined, string> = new Map([
  ["JobPreempted", "PreemptionByScheduler"],
  ["JobRequeued", "PreemptionByScheduler"],
  ["JobNodeLost", "TerminationByKubelet"],
]);

interface Evidence {
  readonly jobId: string | undefined;
  /** Missing if the scheduler has forgotten the job. */
  readonly state: EndedState | undefined;
  /** The runner's last, if it ran. */
  readonly report?: { readonly interrupted?: true; readonly isOutOfTime?: true };
  /** The end of the job's own stderr. */
  readonly stderr: string;
  /** What the scheduler wrote there. */
  readonly written?: JobEnd;
}

/** Why a job ended without its pod having run to its end. */
export function explainEnding({ jobId, state, report, stderr, written }: Evidence): Explanation {
  const job = jobId === undefined ? "the job" : `job ${jobId}`;
  const output = stderr.trim() ? `; its last output: ${stderr.trim()}` : "";
  const isVague = state === undefined || state.reason === "JobExited" || state.reason === "JobLaunchFailed";
  if (!isVague) return { reason: state.reason, message: state.message };
  if (written) return written;
  if (report?.isOutOfTime) return { reason: "JobTimedOut", message: `${job} was about to reach its time limit` };
  if (report?.interrupted)
    return { reason: "JobCancelled", message: `${job} was told to stop from outside podferry${output}` };
  const account = state?.message ?? `${job} is no longer known to the scheduler`;
  if (report) return { reason: "JobLost", message: `${account}, and left no final status${output}` };
  return {
    reason: state || output ? "JobLaunchFailed" : "JobLost",
    message: `${account}, and never started the pod${output}`,
  };
}

/** The scheduler does not say which container took the memory, and all that ran were killed for it. */
function killedForMemory(last: PodStatus, atMs: number): PodStatus {
  const killed = (container: ContainerStatus): ContainerStatus => {
    const { state, containerID } = container;
    if (!state?.running) return container;
    const times = { startedAt: state.running.startedAt, finishedAt: timestamp(atMs) };
    const terminated = { exitCode: 137, reason: "OOMKilled", ...times, containerID };
    return { ...container, state: { terminated }, ready: false, started: false };
  };
  return {
    ...last,
    initContainerStatuses: last.initContainerStatuses?.map(killed),
    containerStatuses: last.containerStatuses?.map(killed),
  };
}

/** Failed whatever the exit codes are: a container that exits 0 on the scheduler's SIGTERM has not done its work. */
export function failedStatus(
  pod: Pod,
  last: PodStatus | undefined,
  why: Explanation & { readonly deleted?: boolean },
  atMs: number,
): PodStatus {
  const known = last && why.reason === "JobOutOfMemory" ? killedForMemory(last, atMs) : last;
  const status = endedStatus(pod, known && isTerminal(known) ? { ...known, phase: "Running" } : known, {
    ...why,
    atMs,
  });
  const disruption = DISRUPTIONS.get(why.reason) ?? why.disruption;
  return disruption ? withDisruption(status, disruption, atMs) : status;
}
