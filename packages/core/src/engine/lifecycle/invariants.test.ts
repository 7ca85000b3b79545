import assert from "node:assert/strict";
import { hook, podOf, probe } from "@podferry/testkit";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Simulation } from "../../../test/support/simulation.ts";
import { allContainerStatuses } from "../status/outside-status.ts";
import { isTerminal } from "../status/phase.ts";
import { deletion } from "./decide.ts";
import { replay } from "./reduce.ts";

const maybe = (value) => fc.constantFrom(undefined, undefined, value);
const lasting = fc.record({
  startupProbe: maybe(probe({ failureThreshold: 2 })),
  livenessProbe: maybe(probe({ failureThreshold: 1 })),
  readinessProbe: maybe(probe()),
  lifecycle: fc.record({ postStart: maybe(hook), preStop: maybe(hook) }),
});
const named = (prefix) => (list) => list.map((container, index) => ({ ...container, name: `${prefix}${index}` }));
const pods = fc.record({
  restartPolicy: fc.constantFrom("Never", "Never", "OnFailure", "Always"),
  activeDeadlineSeconds: maybe(60),
  annotations: fc.record({
    "podferry.io/sidecar-policy": fc.constantFrom("started", "strict", "ready", "strict-ready"),
  }),
  initContainers: fc
    .array(
      fc.oneof(
        fc.constant({}),
        lasting.map((rest) => ({ ...rest, restartPolicy: "Always" })),
      ),
      { maxLength: 3 },
    )
    .map(named("init")),
  containers: fc.array(lasting, { minLength: 1, maxLength: 3 }).map(named("app")),
});
const rolls = fc.array(fc.tuple(fc.integer({ min: 0, max: 99 }), fc.integer({ min: 0, max: 99 })), {
  minLength: 60,
  maxLength: 60,
});

/** Some outcome that the action could have. `luck` runs from 0 to 99. */
function outcomeOf(simulation, action, luck) {
  const good = luck >= 20;
  switch (action.type) {
    case "prepareSandbox":
      return good ? { type: "sandboxReady", ip: "10.0.0.1" } : { type: "sandboxFailed" };
    case "watchSandbox":
      return luck % 25 === 7 ? { type: "sandboxLost" } : undefined;
    case "stopSandbox":
    case "release":
      return { type: "sandboxStopped" };
    case "start":
      return good
        ? { type: "launching", image: "image:1", imageId: "" }
        : { type: "blocked", reason: "ErrImagePull", message: "" };
    case "recover":
      if (good) return { type: "started", id: "id", startedAtMs: simulation.nowMs };
      return luck % 2 ? { type: "launchAbandoned" } : { type: "startFailed", id: "id", message: "" };
    case "wait":
      return simulation.exitFact(good ? 0 : 1);
    case "hook":
      return { type: "hookEnded", hook: action.hook, ok: good };
    case "probe":
      return { type: "probed", probe: action.probe, result: good ? "passed" : "failed", beganAtMs: simulation.nowMs };
    case "signal":
      return { type: "signalled", signal: action.signal };
  }
}

function perform(simulation, action, luck) {
  const fact = outcomeOf(simulation, action, luck);
  if (fact)
    simulation.record(action.container ? { ...fact, container: action.container, attempt: action.attempt } : fact);
}

/** Plays a random history, which also deletes the pod and repeats old reports, and returns each status shown. */
function live(pod, history) {
  const simulation = new Simulation(podOf(pod));
  const statuses = [];
  for (const [choice, luck] of history) {
    const { actions, wakeAtMs } = simulation.decide();
    statuses.push(simulation.status);
    const oldExit = simulation.journal.findLast(({ type }) => type === "exited");
    const deleted = choice === 50 && deletion(simulation.plan, simulation.state, simulation.nowMs, luck % 3);
    if (deleted) simulation.record(deleted);
    else if (choice % 10 === 1 && oldExit) simulation.record({ ...oldExit, ...simulation.exitFact(luck % 2) });
    else if (wakeAtMs !== undefined && (choice % 5 === 0 || actions.length <= 1)) simulation.nowMs = wakeAtMs;
    else if (actions.length > 0) perform(simulation, actions[choice % actions.length], luck);
  }
  return { simulation, statuses };
}

function forAllHistories(check) {
  fc.assert(
    fc.property(pods, rolls, (pod, history) => void check(live(pod, history))),
    { seed: 20, numRuns: 150 },
  );
}

test("nothing starts before every init container ahead of it has passed in the same sandbox", () => {
  let appStarts = 0;
  forAllHistories(({ simulation: { plan, journal } }) => {
    const passed = new Set();
    const ended = new Set();
    let stopping = false;
    for (const event of journal) {
      const planned = plan.containers.find(({ name }) => name === event.container);
      const instance = `${event.container}/${event.attempt}`;
      if (event.type === "sandboxStopped") passed.clear();
      if (event.type === "terminationBegan") stopping = true;
      if (event.type === "exited" && !ended.has(instance) && planned.role === "init" && event.ending.exitCode === 0)
        passed.add(planned.name);
      if (event.type === "exited") ended.add(instance);
      if (
        planned?.role === "sidecar" &&
        (event.type === "settled" || (event.probe === "startup" && event.result === "passed"))
      )
        passed.add(planned.name);
      if (event.type !== "launching") continue;
      const ahead = plan.containers.slice(0, plan.containers.indexOf(planned)).filter(({ role }) => role !== "app");
      assert.deepEqual(
        ahead.filter(({ name }) => !passed.has(name)),
        [],
      );
      assert.ok(!stopping, "a start after the pod began to stop");
      assert.ok(planned.role !== "init" || !passed.has(planned.name), "an init container that passed ran again");
      if (planned.role === "app" && ahead.length > 0) appStarts++;
    }
  });
  expect(appStarts).toBeGreaterThan(30);
});

test("a final status never changes, shows nothing running, and is Succeeded only if every app exited 0", () => {
  const seen = new Set();
  forAllHistories(({ statuses }) => {
    const [first, ...later] = statuses.slice(statuses.findIndex(isTerminal));
    if (!isTerminal(first)) return;
    seen.add(first.phase);
    for (const status of later) assert.deepEqual(status, first);
    assert.ok(!allContainerStatuses(first).some(({ state }) => state.running));
    if (first.phase === "Succeeded")
      assert.ok(first.containerStatuses.every(({ state }) => state.terminated.exitCode === 0));
  });
  expect(seen).toEqual(new Set(["Succeeded", "Failed"]));
});

test("an instance keeps the exit code that was first shown for it", () => {
  forAllHistories(({ statuses }) => {
    const codes = new Map();
    for (const { name, restartCount, state } of statuses.flatMap(allContainerStatuses)) {
      const key = `${name}/${restartCount}`;
      if (!codes.has(key) && state.terminated) codes.set(key, state.terminated.exitCode);
      if (codes.has(key) && !state.waiting) assert.equal(state.terminated?.exitCode, codes.get(key));
    }
  });
});

test("replaying the journal, whole or compacted, gives the live state", () => {
  forAllHistories(({ simulation: { journal, state } }) => {
    const stored = JSON.parse(JSON.stringify(journal));
    const half = Math.ceil(stored.length / 2);
    const compacted = [JSON.parse(JSON.stringify(replay(stored.slice(0, half)))), ...stored.slice(half)];
    expect(replay(stored).state).toEqual(state);
    expect(replay(compacted).state).toEqual(state);
  });
});

test("a deleted pod always ends, even if its hooks hang and it ignores the stop signal", () => {
  forAllHistories(({ simulation }) => {
    const deleted = deletion(simulation.plan, simulation.state, simulation.nowMs);
    if (deleted) simulation.record(deleted);
    for (let turn = 0; turn < 100 && !isTerminal(simulation.status); turn++) {
      const { actions, wakeAtMs } = simulation.decide();
      const happens = ({ type, container }) =>
        type === "recover" || type === "signal" || (type === "wait" && simulation.slot(container).current.stop.killed);
      const action = actions.find(happens);
      if (action) perform(simulation, action, 99);
      else simulation.nowMs = wakeAtMs ?? simulation.nowMs;
    }
    assert.ok(isTerminal(simulation.status));
  });
});
