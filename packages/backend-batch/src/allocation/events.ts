import type { Pod } from "@podferry/core";
import type { JobReport, StagedImage } from "@podferry/job-runner/protocol";
import type { JobEnd, JobState, SubmitOutcome } from "../schedulers/scheduler.ts";
import type { Action } from "./actions.ts";
import type { Explanation } from "./ending.ts";
import type { Obstacle } from "./obstacle.ts";
import type { BoundPod, Launcher, Waiting } from "./state.ts";

export type PodFact = { readonly uid: string } & (
  | {
      readonly type: "specChanged";
      readonly pod: Pod;
      readonly digest: string;
      readonly launcher: Launcher;
      readonly obstacle?: Obstacle;
    }
  | { readonly type: "obstacleFound" }
  | { readonly type: "deleted"; readonly gracePeriodSeconds?: number }
  | { readonly type: "imagesFound"; readonly images: Readonly<Record<string, StagedImage>> }
  | { readonly type: "pullFailed"; readonly digest: string; readonly waiting: Waiting }
  | { readonly type: "pullBackedOff" }
  | { readonly type: "imagesPurged"; readonly paths: readonly string[] }
  | { readonly type: "specSent"; readonly revision: number }
  | { readonly type: "stopSent" }
  | { readonly type: "claimed"; readonly by: "podferry" | "runner" }
  | { readonly type: "cancelled"; readonly why: Explanation }
  /** `read` is missing where the report came unasked, and `report` where there was nothing new to read. */
  | { readonly type: "reported"; readonly report?: JobReport; readonly read?: BoundPod["lastRead"] }
  /** With the runner's own final status. */
  | { readonly type: "finished" }
  | { readonly type: "failed"; readonly why: Explanation; readonly isJobsFault?: true }
  | { readonly type: "cleanedUp" }
);

export type JobFact =
  | { readonly type: "heldBack"; readonly isQueueFull: boolean }
  | { readonly type: "joined"; readonly member: BoundPod }
  /** Of a pod that has ended, and is being forgotten before the rest of its gang. */
  | { readonly type: "left"; readonly member: string }
  | { readonly type: "submitBegan" }
  | {
      readonly type: "submitAnswered";
      readonly attempt: number;
      /** Missing while the command has not ended. */
      readonly outcome?: SubmitOutcome;
      /** By UID, what the pods' directories now hold. */
      readonly revisions?: Readonly<Record<string, number>>;
    }
  /** No `job` means that neither the queue nor the history has it. "Could not ask" is no fact at all. */
  | { readonly type: "queried"; readonly job?: { readonly id: string; readonly state: JobState } }
  | { readonly type: "reconnected" }
  | { readonly type: "directoryPurged" | "restored" }
  | { readonly type: "jobSignalled" | "jobCancelled" | "outputFetched" | "drained" }
  | { readonly type: "stderrRead"; readonly stderr: string; readonly written?: JobEnd }
  | { readonly type: "actionFailed"; readonly action: Action; readonly message: string; readonly isOffline: boolean };

export type Fact = PodFact | JobFact;

export type Event = Fact & { readonly atMs: number };

/** What a rule wants next: a fact to record, an action to perform, or a pod's images to pull. */
export type Step = { readonly dueMs?: number } & (
  | { readonly fact: Fact }
  | { readonly action: Action }
  | { readonly pull: string }
);
