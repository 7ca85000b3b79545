import { podOf } from "@podferry/testkit";
import { deletion } from "../../src/engine/lifecycle/decide.ts";
import { eviction } from "../../src/engine/lifecycle/eviction.ts";
import { revisionOf } from "../../src/engine/lifecycle/plan.ts";
import { nextAttempt } from "../../src/engine/lifecycle/state.ts";
import { allContainerStatuses } from "../../src/engine/status/outside-status.ts";
import { Simulation } from "./simulation.ts";

function feed(simulation, pod, step) {
  const current = (container, fact) =>
    simulation.record({ ...fact, container, attempt: simulation.slot(container).current.attempt });
  const next = (container, fact) =>
    simulation.record({ ...fact, container, attempt: nextAttempt(simulation.slot(container)) });
  const each = (values, use) => Object.entries(values ?? {}).map(([name, value]) => use(name, value));
  for (const name of step.started ?? []) next(name, { type: "started", id: name, startedAtMs: step.atMs });
  each(step.startFailed, (name, message) => next(name, { type: "startFailed", id: name, message }));
  each(step.blocked, (name, reason) => next(name, { type: "blocked", reason, message: "why" }));
  for (const hook of ["postStart", "preStop"])
    each(step[hook], (name, ok) => current(name, { type: "hookEnded", hook, ok }));
  for (const probe of ["startup", "liveness", "readiness"]) {
    each(step[probe], (name, result) => current(name, { type: "probed", probe, result, beganAtMs: step.atMs }));
  }
  each(step.exited, (name, code) => current(name, simulation.exitFact(...[code].flat())));
  each(step.measured, (volume, bytes) => {
    const fact = eviction(
      simulation.plan.sizeLimits.find((limit) => limit.volume === volume),
      bytes,
    );
    if (fact) simulation.record(fact);
  });
  if (step.update) simulation.record({ type: "updated", revision: revisionOf(podOf({ ...pod, ...step.update })) });
  if (step.sandboxLost) simulation.record({ type: "sandboxLost" });
  const deleted = step.delete && deletion(simulation.plan, simulation.state, step.atMs, step.delete.graceSeconds);
  if (deleted) simulation.record(deleted);
}

/** Sandboxes, launches and signals succeed at once. All else is the scenario's to report. */
function act(simulation) {
  const done = { start: [], stop: [], kill: [] };
  for (;;) {
    const { actions, wakeAtMs } = simulation.decide();
    const action = actions.find(({ type }) => ["prepareSandbox", "stopSandbox", "start", "signal"].includes(type));
    if (!action) {
      const listed = (type) =>
        actions.filter((wanted) => wanted.type === type).map((wanted) => `${wanted.container} ${wanted[type]}`);
      const watches = actions.flatMap(({ limit }) => limit?.volume ?? []);
      return { ...done, wakeAtMs, watches, hooks: listed("hook"), probes: listed("probe") };
    }
    const { type, container, attempt, signal } = action;
    if (type === "prepareSandbox") simulation.record({ type: "sandboxReady", ip: "10.0.0.1" });
    if (type === "stopSandbox") simulation.record({ type: "sandboxStopped" });
    if (type === "start")
      simulation.record({
        type: "launching",
        container,
        attempt,
        image: simulation.slot(container).image,
        imageId: "",
      });
    if (type === "signal") simulation.record({ type: "signalled", container, attempt, signal });
    done[signal ?? type]?.push(container);
  }
}

function describe(status) {
  const byName = (read) =>
    Object.fromEntries(allContainerStatuses(status).map((container) => [container.name, read(container)]));
  return {
    phase: status.phase,
    reason: status.reason,
    message: status.message,
    states: byName(({ state }) => state.waiting?.reason ?? state.terminated?.reason ?? "Running"),
    messages: byName(({ state }) => state.waiting?.message),
    exitCodes: byName(({ state }) => state.terminated?.exitCode),
    lastExitCodes: byName(({ lastState }) => lastState.terminated?.exitCode),
    restarts: byName(({ restartCount }) => restartCount),
    ready: byName(({ ready }) => ready),
    conditions: Object.fromEntries(
      status.conditions.map(({ type, status, reason, message }) => [type, message ?? reason ?? status]),
    ),
  };
}

/** What the engine does and shows after each step. */
export function play({ pod, steps }) {
  const simulation = new Simulation(podOf(pod));
  return steps.map((step) => {
    simulation.nowMs = step.atMs;
    simulation.announcements = [];
    feed(simulation, pod, step);
    return {
      ...act(simulation),
      ...describe(simulation.status),
      events: simulation.announcements.map(({ message }) => message),
    };
  });
}
