import type { Pod } from "../../contracts/index.ts";
import { withHistory } from "../status/engine-status.ts";
import type { EngineEvent, JournalEntry, PodFact, Snapshot } from "./events.ts";
import type { Plan, Revision } from "./plan.ts";
import { reduceContainer } from "./reduce-container.ts";
import { type ContainerRecord, type PodState, slotsOf } from "./state.ts";

const SANDBOX_RETRY_MS = 2000;

export function initialState(plan: Plan, revision: Revision, status: Pod["status"], nowMs: number): PodState {
  const state: PodState = {
    startedAtMs: Date.parse(status?.startTime ?? "") || nowMs,
    revision,
    sandbox: { attempt: 0, stage: "absent", retryAtMs: 0 },
    containers: plan.containers.map(() => ({})),
    conditions: status?.conditions?.filter(({ type }) => type === "PodScheduled") ?? [],
    livePhase: "Pending",
  };
  return withHistory(plan, state, nowMs);
}

/** An update may bring what was missing, so it is worth trying again at once. A pull goes on backing off. */
function afterUpdate(state: PodState, revision: Revision): PodState {
  const containers = state.containers.map((record, index): ContainerRecord => {
    const { obstacle } = record;
    if (!obstacle) return record;
    if (revision.images[index] !== state.revision.images[index])
      return { ...record, obstacle: { ...obstacle, retryAtMs: 0, failedPulls: 0 } };
    return obstacle.failedPulls > 0 ? record : { ...record, obstacle: { ...obstacle, retryAtMs: 0 } };
  });
  const sandbox = state.sandbox.stage === "absent" ? { ...state.sandbox, retryAtMs: 0 } : state.sandbox;
  const known = state.revision.ephemeral ?? [];
  const added =
    revision.ephemeral?.filter((it) => !known.some(({ planned }) => planned.name === it.planned.name)) ?? [];
  const ephemeral = [...known, ...added];
  return { ...state, revision: ephemeral.length > 0 ? { ...revision, ephemeral } : revision, containers, sandbox };
}

function reducePod(plan: Plan, state: PodState, event: PodFact & { readonly atMs: number }): PodState {
  const { attempt, ip, stage } = state.sandbox;
  switch (event.type) {
    case "updated":
      return afterUpdate(state, event.revision);
    case "sandboxReady":
      return stage === "absent" ? { ...state, sandbox: { attempt, stage: "ready", ip: event.ip } } : state;
    case "sandboxFailed": {
      const retryAtMs = event.atMs + Math.min(SANDBOX_RETRY_MS, plan.backoff.initialMs);
      return stage === "absent" ? { ...state, sandbox: { attempt, ip, stage, retryAtMs } } : state;
    }
    case "sandboxLost":
      return stage === "ready" ? { ...state, sandbox: { attempt, ip, stage: "lost" } } : state;
    case "sandboxStopped":
      return stage === "lost"
        ? { ...state, sandbox: { attempt: attempt + 1, ip, stage: "absent", retryAtMs: 0 } }
        : state;
    case "terminationBegan": {
      const earlier = state.termination;
      const { cause, message } = earlier ?? event;
      const termination = {
        cause,
        ...(message && { message }),
        deadlineMs: Math.min(event.atMs + event.graceMs, earlier?.deadlineMs ?? Number.POSITIVE_INFINITY),
        immediate: event.graceMs === 0 || (earlier?.immediate ?? false),
      };
      return { ...state, termination };
    }
    case "finished":
      return { ...state, finishedAtMs: event.atMs };
  }
}

export function reduce(plan: Plan, state: PodState, event: EngineEvent): PodState {
  if (state.finishedAtMs !== undefined) {
    const { attempt, ip } = state.sandbox;
    return event.type === "sandboxStopped" ? { ...state, sandbox: { attempt, ip, stage: "released" } } : state;
  }
  if (!("container" in event)) return withHistory(plan, reducePod(plan, state, event), event.atMs);
  const containers = slotsOf(plan, state).map(({ planned, image }, index) => {
    const record = state.containers[index] ?? {};
    if (planned.name !== event.container) return record;
    return reduceContainer({ plan, planned, image, sandboxAttempt: state.sandbox.attempt }, record, event);
  });
  return withHistory(plan, { ...state, containers }, event.atMs);
}

export function replay(entries: readonly JournalEntry[]): Snapshot | undefined {
  let latest: Snapshot | undefined;
  for (const entry of entries) {
    if (entry.type === "snapshot") latest = entry;
    else if (latest) latest = { ...latest, state: reduce(latest.plan, latest.state, entry) };
  }
  return latest;
}
