import type { ContainerStatus } from "../../contracts/index.ts";
import { initFailed } from "../lifecycle/restarts.ts";
import type { Role } from "../spec/containers.ts";
import { timestamp } from "../text.ts";

/** One container as the phase and the conditions see it. Rows are in the order of the plan. */
export interface Row {
  readonly role: Role;
  readonly status: ContainerStatus;
  /** Whether a container that has stopped will run again. */
  readonly restarts: boolean;
}

type Terminated = NonNullable<NonNullable<ContainerStatus["state"]>["terminated"]>;

export const NOT_LOCATED = {
  exitCode: 137,
  reason: "ContainerStatusUnknown",
  message: "The container could not be located when the pod was terminated",
} as const;

export function isRunning({ status }: Row): boolean {
  return Boolean(status.state?.running);
}

/** How the container last ended, unless it runs now. */
export function stoppedWith({ status }: Row): Terminated | undefined {
  return status.state?.terminated ?? (status.state?.running ? undefined : status.lastState?.terminated);
}

export function hasRun(row: Row): boolean {
  return isRunning(row) || stoppedWith(row) !== undefined;
}

export function passedInit(row: Row): boolean {
  if (row.role === "sidecar") return row.status.started === true;
  const terminated = row.status.state?.terminated;
  return terminated !== undefined && !initFailed(terminated);
}

export function waitingContainer(
  name: string,
  image: string,
  waiting: { reason: string; message?: string },
): ContainerStatus {
  return { name, image, imageID: "", state: { waiting }, lastState: {}, ready: false, started: false, restartCount: 0 };
}

export function creatingReason(containers: readonly { readonly role: Role }[]): string {
  return containers.some(({ role }) => role !== "app") ? "PodInitializing" : "ContainerCreating";
}

/** In an ended pod, whatever should have an outcome by now and has none is marked as lost. */
export function closedRows(rows: readonly Row[], atMs: number, { cutOff = false } = {}): Row[] {
  const inits = rows.filter(({ role }) => role !== "app");
  const lastInit = inits.at(-1);
  // An init container that exits 0 when the deadline or an eviction stops it has not initialized the pod.
  const initialized =
    !lastInit || (passedInit(lastInit) && !cutOff) || rows.some((row) => row.role === "app" && hasRun(row));
  const lastInitRun = Math.max(inits.findLastIndex(hasRun), 0);
  return rows.map((row, index) => {
    const { state } = row.status;
    const staysWaiting = !hasRun(row) && (row.role === "app" ? !initialized : index > lastInitRun);
    if (state?.terminated || staysWaiting) return { ...row, restarts: false };
    return { role: row.role, status: { ...lostStatus(row.status, atMs), started: false }, restarts: false };
  });
}

export function lostStatus(status: ContainerStatus, atMs: number): ContainerStatus {
  const { state, containerID } = status;
  const ran = state?.running && { startedAt: state.running.startedAt, finishedAt: timestamp(atMs), containerID };
  return { ...status, state: { terminated: { ...NOT_LOCATED, ...ran } }, ready: false };
}
