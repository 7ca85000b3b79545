import type { PodStatus } from "@podferry/core";
import type { JobReport, LaunchOptions, StagedImage } from "@podferry/job-runner/protocol";
import type { Explanation } from "./ending.ts";

/** All that podferry must remember of a pod. Each journal entry holds the facts that changed. */
export interface PodFacts {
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
  /** From here on a job may exist. */
  readonly submitBegan?: true;
  /** Set with `submitBegan`. */
  readonly launcher?: LaunchOptions["launcher"];
  readonly jobId?: string;
  readonly deletion?: { readonly atMs: number; readonly gracePeriodSeconds: number };
  /** Why podferry cancelled a job that it could not keep from starting. */
  readonly calledOff?: Explanation;
  readonly report?: Omit<JobReport, "events" | "version">;
  /** What to show while the report is final and the pod is not. */
  readonly lastLiveStatus?: PodStatus;
  readonly final?: PodStatus;
  /** The runner wrote `final`, so its job ends by itself. */
  readonly endedByRunner?: true;
  /** The site holds no secret of the pod any more. */
  readonly tidied?: true;
}
