import { backoffMs } from "@podferry/system/backoff";
import type { InstanceFact, LaunchFact } from "./events.ts";
import type { Plan, PlannedContainer } from "./plan.ts";
import { afterProbe } from "./probing.ts";
import { streakAfter } from "./restarts.ts";
import { type ContainerRecord, type Instance, type Launch, nextAttempt, runningInstance } from "./state.ts";

type Timed<Fact> = Fact & { readonly attempt: number; readonly atMs: number };

interface ContainerContext {
  readonly plan: Plan;
  readonly planned: PlannedContainer;
  readonly image: string;
  readonly sandboxAttempt: number;
}

function newInstance(
  context: ContainerContext,
  record: ContainerRecord,
  launch: Launch,
  id: string,
  startedAtMs: number,
): Instance {
  const { current } = record;
  return {
    attempt: nextAttempt(record),
    sandboxAttempt: context.sandboxAttempt,
    id,
    image: launch.image,
    imageId: launch.imageId,
    startedAtMs,
    streak: current?.ending ? streakAfter(current, current.ending, launch.image) + 1 : 0,
    postStart: context.planned.hasPostStart ? "pending" : "passed",
    settled: false,
    probes: {},
  };
}

function afterLaunchFact(
  context: ContainerContext,
  record: ContainerRecord,
  event: Timed<LaunchFact>,
): ContainerRecord {
  if (event.attempt !== nextAttempt(record) || runningInstance(record)) return record;
  const { current, previous, launch, obstacle } = record;
  const { atMs } = event;
  switch (event.type) {
    case "blocked": {
      const { reason, message } = event;
      const failedPulls = reason === "ErrImagePull" ? (obstacle?.failedPulls ?? 0) + 1 : 0;
      const retryAtMs = atMs + backoffMs(Math.max(failedPulls, 1), context.plan.backoff);
      return { current, previous, obstacle: { reason, message, atMs, retryAtMs, failedPulls } };
    }
    case "pullBackedOff": {
      if (obstacle?.reason !== "ErrImagePull") return record;
      return { ...record, obstacle: { ...obstacle, ...pullBackOff(context.image, obstacle.message) } };
    }
    case "launching":
      return { ...record, launch: { image: event.image, imageId: event.imageId } };
    case "launchAbandoned":
      return { current, previous, obstacle };
    case "started":
      // A runtime on another machine may have a clock that is ahead of ours.
      if (!launch) return record;
      return {
        previous: current,
        current: {
          ...newInstance(context, record, launch, event.id, Math.min(event.startedAtMs, atMs)),
          ...(event.user && { user: event.user }),
        },
      };
    case "startFailed": {
      if (!launch) return record;
      const ending = { exitCode: 128, reason: "StartError", message: event.message, finishedAtMs: atMs } as const;
      return { previous: current, current: { ...newInstance(context, record, launch, event.id, atMs), ending } };
    }
  }
}

function pullBackOff(image: string, error: string): { reason: string; message: string } {
  return { reason: "ImagePullBackOff", message: `Back-off pulling image "${image}": ErrImagePull: ${error}` };
}

function afterInstanceFact(planned: PlannedContainer, instance: Instance, event: Timed<InstanceFact>): Instance {
  const { stop } = instance;
  switch (event.type) {
    case "hookEnded":
      if (event.hook === "postStart") return { ...instance, postStart: event.ok ? "passed" : "failed" };
      return stop ? { ...instance, stop: { ...stop, preStopDone: true } } : instance;
    case "settled":
      return { ...instance, settled: true };
    case "probed": {
      const plan = planned.probes[event.probe];
      if (!plan) return instance;
      const record = afterProbe(event.probe, plan, instance.probes[event.probe], event);
      return { ...instance, probes: { ...instance.probes, [event.probe]: record } };
    }
    case "stopBegan":
      return {
        ...instance,
        stop: stop ?? { cause: event.cause, deadlineMs: event.deadlineMs, preStopDone: false, killed: false },
      };
    case "signalled":
      if (!stop) return instance;
      return {
        ...instance,
        stop: { ...stop, signalledAtMs: stop.signalledAtMs ?? event.atMs, killed: event.signal === "kill" },
      };
    case "exited":
      return {
        ...instance,
        ending: { ...event.ending, finishedAtMs: Math.min(event.ending.finishedAtMs, event.atMs) },
      };
  }
}

/** A fact about any instance but the expected one changes nothing, so a late or repeated report cannot undo an ending. */
export function reduceContainer(
  context: ContainerContext,
  record: ContainerRecord,
  event: Timed<LaunchFact | InstanceFact>,
): ContainerRecord {
  switch (event.type) {
    case "blocked":
    case "pullBackedOff":
    case "launching":
    case "launchAbandoned":
    case "started":
    case "startFailed":
      return afterLaunchFact(context, record, event);
    default: {
      const instance = runningInstance(record);
      if (instance?.attempt !== event.attempt) return record;
      return { ...record, current: afterInstanceFact(context.planned, instance, event) };
    }
  }
}
