import type { ContainerUser, PodCondition } from "../../contracts/index.ts";
import type { Plan, PlannedContainer, ProbeKind, Revision } from "./plan.ts";

export interface Ending {
  readonly exitCode: number;
  readonly reason: "Completed" | "Error" | "OOMKilled" | "StartError" | "ContainerStatusUnknown";
  readonly message?: string;
  readonly finishedAtMs: number;
}

export interface ProbeRecord {
  readonly passing: boolean;
  /** How many results in a row have gone against `passing`. */
  readonly against: number;
  readonly runs: number;
  readonly lastAtMs: number;
}

export type StopCause = "pod" | "startup" | "liveness" | "postStart" | "imageChanged";

export interface Stop {
  readonly cause: StopCause;
  /** The end of the grace period. */
  readonly deadlineMs: number;
  readonly preStopDone: boolean;
  readonly signalledAtMs?: number;
  readonly killed: boolean;
}

/** One run of a container. */
export interface Instance {
  readonly attempt: number;
  readonly sandboxAttempt: number;
  readonly id: string;
  /** As the pod named it at the time. */
  readonly image: string;
  readonly imageId: string;
  readonly startedAtMs: number;
  readonly user?: ContainerUser;
  /** Restarts since the container last ran long enough to be forgiven, this one included. */
  readonly streak: number;
  readonly postStart: "pending" | "passed" | "failed";
  /** A sidecar without a startup probe has stayed up long enough to count as started. */
  readonly settled: boolean;
  readonly probes: { readonly [Kind in ProbeKind]?: ProbeRecord };
  readonly stop?: Stop;
  readonly ending?: Ending;
}

/** A start that has been decided and stored, and whose outcome is not known yet. */
export interface Launch {
  readonly image: string;
  readonly imageId: string;
}

/** Why the next instance could not be made. */
export interface Obstacle {
  readonly reason: string;
  readonly message: string;
  readonly atMs: number;
  readonly retryAtMs: number;
  readonly failedPulls: number;
}

export interface ContainerRecord {
  readonly current?: Instance;
  readonly previous?: Instance;
  readonly launch?: Launch;
  readonly obstacle?: Obstacle;
}

export type Sandbox = { readonly attempt: number; readonly ip?: string } & (
  | { readonly stage: "absent"; readonly retryAtMs: number }
  | { readonly stage: "ready" | "lost" | "released" }
);

export interface Termination {
  readonly cause: "completed" | "deleted" | "deadline" | "evicted";
  /** Why the pod was evicted. */
  readonly message?: string;
  readonly deadlineMs: number;
  /** No hook and no stop signal. */
  readonly immediate: boolean;
}

/** Plain JSON: a compacted journal stores it whole. */
export interface PodState {
  readonly startedAtMs: number;
  readonly revision: Revision;
  readonly sandbox: Sandbox;
  /** In the order of `Plan.containers`, and then of `Revision.ephemeral`. */
  readonly containers: readonly ContainerRecord[];
  readonly termination?: Termination;
  /** Nothing runs any more, and nothing will. */
  readonly finishedAtMs?: number;
  /** These two are kept because they depend on their own past: when a condition last flipped, and the phase to go on showing while the pod stops. */
  readonly conditions: readonly PodCondition[];
  readonly livePhase: "Pending" | "Running";
}

/** One container's plan and record, side by side. */
export interface Slot extends ContainerRecord {
  readonly planned: PlannedContainer;
  /** What the pod asks for now. */
  readonly image: string;
}

export function slotsOf(plan: Plan, { containers, revision }: PodState): Slot[] {
  const slots = plan.containers.map((planned, index) => ({
    ...containers[index],
    planned,
    image: revision.images[index] ?? "",
  }));
  for (const added of revision.ephemeral ?? []) slots.push({ ...containers[slots.length], ...added });
  return slots;
}

export const isEphemeral = ({ planned }: Slot): boolean => planned.role === "ephemeral";

export function runningInstance({ current }: ContainerRecord): Instance | undefined {
  return current?.ending ? undefined : current;
}

/** Running, or possibly so. */
export function isLive(record: ContainerRecord): boolean {
  return record.launch !== undefined || runningInstance(record) !== undefined;
}

export function nextAttempt({ current }: ContainerRecord): number {
  return current ? current.attempt + 1 : 0;
}
