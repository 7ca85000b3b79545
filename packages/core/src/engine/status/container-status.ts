import type { ContainerState, ContainerStatus } from "../../contracts/index.ts";
import type { Plan } from "../lifecycle/plan.ts";
import { isReady, isStarted } from "../lifecycle/probing.ts";
import { initFailed, restartDelayMs, willRestart } from "../lifecycle/restarts.ts";
import type { Instance, PodState, Slot } from "../lifecycle/state.ts";
import { duration, podLabel, timestamp } from "../text.ts";
import { creatingReason, type Row, waitingContainer } from "./row.ts";

type Waiting = { readonly reason: string; readonly message?: string };

function stateOf({ ending, startedAtMs, id }: Instance): ContainerState {
  if (!ending) return { running: { startedAt: timestamp(startedAtMs) } };
  const { exitCode, reason, message, finishedAtMs } = ending;
  // containerd gives the epoch as the start of what never started.
  const startedAt = timestamp(reason === "StartError" ? 0 : startedAtMs);
  return {
    terminated: {
      exitCode,
      reason,
      ...(message && { message }),
      startedAt,
      finishedAt: timestamp(finishedAtMs),
      containerID: id,
    },
  };
}

function obstacleOf({ obstacle }: Slot): Waiting | undefined {
  return obstacle && { reason: obstacle.reason, message: obstacle.message };
}

function waitToRestart(plan: Plan, slot: Slot): Waiting | undefined {
  const delayMs = restartDelayMs(slot, slot.image, plan.backoff);
  if (slot.obstacle || delayMs === 0) return obstacleOf(slot);
  const message = `back-off ${duration(delayMs)} restarting failed container=${slot.planned.name} pod=${podLabel(plan)}`;
  return { reason: "CrashLoopBackOff", message };
}

function instanceStatus({ planned, previous }: Slot, instance: Instance): ContainerStatus {
  const { ending, user } = instance;
  const { resources } = planned;
  return {
    name: planned.name,
    image: instance.image,
    imageID: instance.imageId,
    containerID: instance.id,
    state: stateOf(instance),
    lastState: previous ? stateOf(previous) : {},
    ready: planned.role === "init" ? ending !== undefined && !initFailed(ending) : isReady(planned, instance),
    started: isStarted(planned, instance),
    restartCount: instance.attempt,
    ...(resources && { resources }),
    ...(Object.keys(resources?.requests ?? {}).length > 0 && { allocatedResources: resources?.requests }),
    ...(user && { user: { linux: user } }),
  };
}

export function rowOf(plan: Plan, state: PodState, slot: Slot): Row {
  const row = bareRowOf(plan, state, slot);
  const { volumeMounts, role } = slot.planned;
  const status = volumeMounts ? { ...row.status, volumeMounts } : row.status;
  if (role !== "ephemeral") return { ...row, status };
  const { started: _, ...rest } = status;
  return { ...row, status: { ...rest, ready: false } };
}

function bareRowOf(plan: Plan, state: PodState, slot: Slot): Row {
  const { planned, current, previous, image } = slot;
  const { role } = planned;
  const creating = { reason: creatingReason(plan.containers) };
  if (!current)
    return { role, restarts: false, status: waitingContainer(planned.name, image, obstacleOf(slot) ?? creating) };
  if (!current.ending && current.postStart !== "passed") {
    // Until the hook has returned, a kubelet has not yet reported this instance.
    const status = previous
      ? { ...instanceStatus(slot, previous), state: { waiting: creating }, ready: false }
      : waitingContainer(planned.name, image, creating);
    return { role, restarts: true, status };
  }
  const status = instanceStatus(slot, current);
  const restarts = !state.termination && willRestart(planned, current);
  // Once the API server has seen an exit that the policy does not restart, it refuses to show the container running again.
  const replaced = current.stop ? creating : undefined;
  const waiting = restarts ? (waitToRestart(plan, slot) ?? replaced) : undefined;
  return { role, restarts, status: waiting ? { ...status, state: { waiting }, lastState: status.state } : status };
}
