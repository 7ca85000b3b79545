import type { BackendContext, Capabilities, Pod } from "@podferry/core";
import type { ImagePuller } from "@podferry/core/driver";
import type { ReportRequest, RunnerApi, TransportKind } from "@podferry/job-runner/protocol";
import type { PodStore, StatusCache, WorkQueue } from "@podferry/provider-kit";
import type { Link } from "@podferry/transport/link";
import type { AgentConnection } from "../agent/agent-connection.ts";
import type { RouterStreams } from "../agent/router-streams.ts";
import type { RunnerLinks } from "../agent/runner-links.ts";
import type { JournalEntry } from "../allocation/journal.ts";
import { type Allocation, type BoundPod, jobIdOf } from "../allocation/state.ts";
import type { BatchConfig, HtcondorConfig } from "../config.ts";
import type { SiteImages } from "../images/site-images.ts";
import type { Provision } from "../provision/provision.ts";
import type { BatchScheduler } from "../schedulers/scheduler.ts";
import type { QueueWaits } from "./queue-waits.ts";
import type { Applicant, SubmitGate } from "./submit-gate.ts";
import type { Transport } from "./transport.ts";

export type SiteConfig = BatchConfig & Partial<HtcondorConfig>;

/** What the allocations of one login share. */
export interface Site {
  readonly config: SiteConfig;
  readonly context: BackendContext;
  readonly store: PodStore<JournalEntry>;
  readonly statuses: StatusCache;
  readonly steps: WorkQueue<Applicant & { step(): Promise<void> }>;
  readonly scheduler: BatchScheduler;
  readonly transport: Transport;
  readonly jobsDir: string;
  readonly agent: AgentConnection;
  readonly runners: RunnerLinks;
  readonly routers: RouterStreams;
  readonly gate: SubmitGate;
  readonly images: SiteImages;
  readonly puller: ImagePuller;
  readonly provision: Provision;
  /** Set if this is a team's own login. */
  readonly ownWorkDir?: string;
  readonly waits: QueueWaits;
  capabilities(pod?: Pod): Capabilities;
  /** Has the directory of this id removed, once nothing at the scheduler can write to it. */
  disown(id: string): void;
  queryNow(): void;
  /** Whether the submit host grants subordinate ids, as far as is known. */
  expectsRealIds(): boolean;
  cancel(jobId: string): Promise<void>;
  /** By UID, the reports of this request and of those that shared its call. */
  readReports(request: ReportRequest): Promise<ReadonlyMap<string, string>>;
}

export function transportKindOf(scheduler: BatchScheduler["name"], config: SiteConfig): TransportKind {
  if (scheduler === "slurm" || config.sharedFileSystem) return "shared";
  return config.remote || !config.chirp ? "transfer" : "chirp";
}

export function jobsDirOf({ workDir }: SiteConfig, { ownerId }: BackendContext): string {
  return `${workDir}/jobs/${ownerId}`;
}

export function trustsPods({ servesOthers, settings }: BackendContext): boolean {
  return !servesOthers || settings.security.trustPods;
}

export function runnerOf({ runners }: Site, state: Allocation, pod: BoundPod): Promise<Link<RunnerApi>> {
  return runners.to(jobIdOf(state, pod) ?? "", pod.report ?? { relay: [] });
}
