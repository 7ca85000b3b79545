import type { Pod, PodStatus } from "@podferry/core";
import { imageUsersOf } from "@podferry/core/spec";
import type { JobReport, LaunchOptions, StagedImage } from "@podferry/job-runner/protocol";
import type { Backoff } from "@podferry/system/backoff";
import type { JobEnd } from "../schedulers/scheduler.ts";
import type { EndedState, Explanation } from "./ending.ts";
import type { Obstacle } from "./obstacle.ts";

export type Launcher = LaunchOptions["launcher"];

/** What the rules need to know of the site and the config. */
export interface Policy {
  /** False where a job's files travel only when it starts and ends. There is then no run claim to take. */
  readonly hasLiveFiles: boolean;
  readonly hasRemoteExec: boolean;
  readonly isSpooled: boolean;
  readonly submitTimeoutSeconds: number;
  readonly gangTimeoutSeconds: number;
  readonly maxQueuedJobs: number;
  readonly pullBackoff: Backoff;
}

export type Stage =
  /** No job exists. The pods wait for their images and objects, and then the submit for its turn. */
  | { readonly name: "staging"; readonly afterAttempt: number; readonly isQueueFull?: boolean }
  /** A job may exist. Asking again is safe: the site answers with the outcome of any attempt after `afterAttempt`. */
  | { readonly name: "submitting"; readonly afterAttempt: number }
  /** The submit got no answer. Its job may appear yet, so there is never another. */
  | {
      readonly name: "unconfirmed";
      readonly sinceMs: number;
      readonly message?: string;
      /** Set while the submit command has not ended. */
      readonly command?: { readonly attempt: number; readonly look: number };
    }
  | { readonly name: "queued"; readonly reason?: string; readonly startsAtMs?: number }
  | { readonly name: "running" }
  /** Every pod has ended. Their secrets and the job may still be at the site. */
  | { readonly name: "draining" }
  | { readonly name: "ended" };

/** The queries in a row that found the job over or unknown. */
export interface Absence {
  readonly queries: number;
  readonly firstMs: number;
  readonly lastMs: number;
  /** Missing if the scheduler has forgotten the job. */
  readonly state?: EndedState;
}

export type Waiting = Readonly<Record<string, { readonly reason: string; readonly message?: string }>>;

/** What a restart keeps of a pod. */
export interface StoredPod {
  readonly namespace: string;
  readonly name: string;
  /** The deadline counts from here, so time in the queue is part of it. */
  readonly startedAtMs: number;
  /** Of the desired state. */
  readonly revision: number;
  /** Of the input, to tell an update that changes nothing. */
  readonly digest: string;
  /** Once this is set, the pod may have a directory at the site. */
  readonly images?: Readonly<Record<string, StagedImage>>;
  readonly deletion?: { readonly atMs: number; readonly gracePeriodSeconds: number };
  /** Why podferry cancelled a job that it could not keep from starting. */
  readonly cancelled?: Explanation;
  readonly report?: Omit<JobReport, "events" | "version">;
  /** What to show while the report is final and the pod is not. */
  readonly lastLiveStatus?: PodStatus;
  readonly final?: PodStatus;
  /** The runner wrote `final`, so its job ends by itself. */
  readonly endedByRunner?: true;
  /** Its job was submitted under a journal that is lost, and is known only by its tag. */
  readonly adopted?: true;
}

/** The fields beyond those of `StoredPod` are learned again by looking. */
export interface BoundPod extends StoredPod {
  readonly uid: string;
  /** Dropped with the pod's secrets. */
  readonly pod?: Pod;
  readonly launcher: Launcher;
  readonly obstacle?: Obstacle & { readonly isAnnounced?: true };
  /** The revision that the job is known to have been sent. */
  readonly sentRevision: number;
  /** Who holds the run claim. */
  readonly claim?: "podferry" | "runner";
  /** The paths among `images` that are no longer on the submit host. */
  readonly purgedImages?: readonly string[];
  readonly failedPull?: {
    readonly digest: string;
    readonly count: number;
    readonly atMs: number;
    /** By container. */
    readonly waiting: Waiting;
    readonly isBackingOff?: true;
  };
  /** What was known when the last read of the report began. */
  readonly lastRead?: { readonly look: number; readonly absence?: Absence };
  /** When the delete reached the job. */
  readonly stopSentMs?: number;
  readonly cleanedUp?: true;
}

export interface LivePod extends BoundPod {
  readonly pod: Pod;
}

export interface Failure {
  /** Of a spec that could not be sent. */
  readonly revision?: number;
  readonly count: number;
  readonly atMs: number;
  readonly message: string;
  /** The submit host could not be reached, so no other action would have worked. */
  readonly isOffline: boolean;
}

/** Pods that get one job, and start together. */
export interface Gang {
  /** The allocation's. */
  readonly id: string;
  readonly name: string;
  readonly scope?: string;
  /** 0 for one that was adopted, whose members come one by one. */
  readonly size: number;
}

/** One scheduler job, and the pods that are bound to it. */
export interface Allocation {
  /** Tags the job and names its directory. An allocation made for one pod has that pod's UID. */
  readonly id: string;
  readonly policy: Policy;
  readonly stage: Stage;
  readonly pods: readonly BoundPod[];
  /** Stored. The job is then whichever of this pool's takes the pod, and is not the allocation's to cancel. */
  readonly pool?: string;
  /** These two are stored. `workDir` is set for a team that has its own, and stands for its login. */
  readonly workDir?: string;
  readonly gang?: Gang;
  /** When a gang's latest member came, or podferry started. */
  readonly joinedAtMs?: number;
  /** From here on a job may exist. Stored, as are `jobId` and whether the stage is `ended`. */
  readonly submitBegan?: true;
  /** Submitted by the first release, whose runner knows only SIFs. */
  readonly isFormatOne?: true;
  readonly jobId?: string;
  /** Why the last submit did not get through. */
  readonly delay?: string;
  readonly absence?: Absence;
  /** Counts the reasons to read the reports again: queries, and new connections. */
  readonly looks: number;
  readonly isDirectoryPurged?: boolean;
  readonly isOutputFetched?: boolean;
  /** The end of the job's own stderr, and what the scheduler wrote there. */
  readonly output?: { readonly stderr: string; readonly written?: JobEnd };
  readonly isSignalled?: boolean;
  readonly isCancelled?: boolean;
  /** The last failure of each action, by `keyOf`. */
  readonly failures: Readonly<Record<string, Failure>>;
}

export function livePods({ pods }: Allocation): LivePod[] {
  return pods.filter((pod): pod is LivePod => pod.final === undefined);
}

/** How many more pods a gang needs. Once it is submitted, none can join. */
export function vacancies(state: Allocation): number {
  const present = (): number => livePods(state).filter(({ deletion, cancelled }) => !deletion && !cancelled).length;
  return state.gang ? Math.max(state.gang.size - present(), 0) : 0;
}

/** The scheduler's id of the job that runs the pod, once that is known. */
export function jobIdOf({ pool, jobId }: Allocation, { report }: BoundPod): string | undefined {
  return pool === undefined ? jobId : report?.job?.id;
}

/** Whether the submit is over, so that a query which begins now would list the job, if there is one. */
export function isSubmitted({ stage }: Allocation): boolean {
  return stage.name === "unconfirmed" || stage.name === "queued" || stage.name === "running";
}

export function isOver({ stage }: Allocation): boolean {
  return stage.name === "draining" || stage.name === "ended";
}

/** The job's absence, as far as the pod's report has been read since. */
export function absenceFor({ absence }: Allocation, { lastRead }: BoundPod): Absence | undefined {
  return lastRead?.absence?.firstMs === absence?.firstMs ? lastRead?.absence : undefined;
}

export function usesImages(launcher: Launcher): boolean {
  return launcher === "auto" || launcher === "native" || launcher === "apptainer";
}

/** The containers whose image is not on the submit host yet. */
export function unstagedContainers({
  pod,
  launcher,
  images = {},
  purgedImages = [],
}: LivePod): Pod["spec"]["containers"] {
  const containers = usesImages(launcher) ? imageUsersOf(pod) : [];
  return containers.filter(
    ({ image = "" }) => !Object.hasOwn(images, image) || purgedImages.includes(images[image]?.path ?? ""),
  );
}

export function graceOf(pod: Pod): number {
  return pod.spec.terminationGracePeriodSeconds ?? 30;
}
