import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { pollAs, virtualKubeletPod } from "../../test/virtual-kubelet-model.ts";
import { upstreamReport } from "./upstream-report.ts";

const waiting = (reason = "PodInitializing") => ({ waiting: { reason } });
const running = { running: { startedAt: "2026-01-01T00:00:00Z" } };
const exited = (exitCode) => ({ terminated: { exitCode } });
const isFinal = (phase) => phase === "Succeeded" || phase === "Failed";

function reportOf(spec, phase, states) {
  const entries = (list) => list.map(({ name }) => ({ name, restartCount: 0, ready: false, state: states[name] }));
  const status = {
    phase,
    initContainerStatuses: entries(spec.initContainers),
    containerStatuses: entries(spec.containers),
  };
  return { uid: "u", name: "pod", namespace: "default", status };
}

/** Every status that a kubelet could show for the pod, one step apart. `choices` steer it, and a deadline ends it. */
function history(spec, choices) {
  const sidecars = spec.initContainers.filter((each) => each.restartPolicy === "Always").map(({ name }) => name);
  const inits = spec.initContainers.map(({ name }) => name).filter((name) => !sidecars.includes(name));
  const apps = spec.containers.map(({ name }) => name);
  const states = Object.fromEntries([...sidecars, ...inits, ...apps].map((name) => [name, waiting()]));
  const ran = new Set();
  const code = (name) => states[name].terminated?.exitCode;
  const settled = (name) => {
    if (code(name) === undefined || sidecars.includes(name)) return false;
    if (code(name) === 0) return inits.includes(name) || spec.restartPolicy !== "Always";
    return spec.restartPolicy === "Never";
  };
  const reports = [];
  const record = (phase = apps.every((name) => ran.has(name)) ? "Running" : "Pending") =>
    reports.push(reportOf(spec, phase, { ...states }));
  const finish = (phase, exitCode) => {
    for (const name of Object.keys(states).filter((each) => states[each].running)) {
      states[name] = exited(sidecars.includes(name) ? 143 : exitCode);
      record();
    }
    record(phase);
    return reports;
  };
  record();
  for (const { pick, exitCode } of choices) {
    const current = inits.find((name) => !settled(name));
    const movable = [...sidecars, ...(current ? [current] : apps.filter((name) => !settled(name)))];
    const name = movable[pick % movable.length];
    if (states[name].waiting) ran.add(name);
    states[name] = states[name].waiting
      ? running
      : states[name].running
        ? exited(exitCode)
        : waiting("CrashLoopBackOff");
    record();
    if (inits.some((each) => settled(each) && code(each) !== 0)) return finish("Failed");
    if (apps.every(settled)) return finish(apps.every((each) => code(each) === 0) ? "Succeeded" : "Failed");
  }
  return finish("Failed", choices.at(-1)?.exitCode ?? 0);
}

const stories = fc.record({
  spec: fc.record({
    restartPolicy: fc.constantFrom("Never", "OnFailure", "Always"),
    initContainers: fc
      .array(fc.constantFrom(undefined, undefined, "Always"), { maxLength: 4 })
      .map((policies) => policies.map((restartPolicy, index) => ({ name: `init-${index}`, restartPolicy }))),
    containers: fc
      .integer({ min: 1, max: 3 })
      .map((length) => Array.from({ length }, (_, i) => ({ name: `app-${i}` }))),
  }),
  choices: fc.array(fc.record({ pick: fc.nat(11), exitCode: fc.constantFrom(0, 0, 0, 1, 42) }), {
    maxLength: 40,
    size: "max",
  }),
  polled: fc.infiniteStream(fc.boolean()),
});

function followsTheTruth(report) {
  return fc.property(stories, ({ spec, choices, polled }) => {
    const reports = history(spec, choices);
    const last = reports.at(-1);
    const pod = virtualKubeletPod(spec);
    for (const truth of [...reports.filter(() => polled.next().value), last, last]) {
      if (isFinal(pod.status.phase)) break;
      const introduced = pod.status.initContainerStatuses.length > 0 || spec.initContainers.length === 0;
      pollAs(pod, report(structuredClone(pod), truth));
      const { phase, containerStatuses } = truth.status;
      if (isFinal(pod.status.phase)) expect(pod.status.phase).toBe(phase);
      if (phase === "Pending") expect(pod.status.phase).toBe("Pending");
      if (phase === "Running" && introduced && containerStatuses.some(({ state }) => state.running)) {
        expect(pod.status.phase).toBe("Running");
      }
      for (const { state } of pod.status.initContainerStatuses) expect(Object.keys(state)).toHaveLength(1);
    }
    expect(pod.status.phase).toBe(last.status.phase);
    for (const { name, state } of pod.status.initContainerStatuses.filter((each) => each.state.terminated)) {
      expect(state).toMatchObject(last.status.initContainerStatuses.find((each) => each.name === name).state);
    }
  });
}

describe("an upstream virtual kubelet, polling at any moments of any pod's life", () => {
  test("never crashes, never runs ahead of the pod, and reaches its real phase", () => {
    fc.assert(followsTheTruth(upstreamReport), { seed: 1, numRuns: 400 });
  });

  test("would not from truthful reports", () => {
    const truthful = (_, { status }) => ({
      containers: status.containerStatuses,
      initContainers: status.initContainerStatuses,
    });
    expect(fc.check(followsTheTruth(truthful), { seed: 1, endOnFailure: true }).failed).toBe(true);
  });
});

describe("upstreamReport", () => {
  const spec = {
    restartPolicy: "Never",
    initContainers: [{ name: "a" }, { name: "b" }],
    containers: [{ name: "app" }],
  };
  const states = (entries) => Object.fromEntries(entries.map(({ name, state }) => [name, state]));

  test("gives a failed init container's code to the app containers, and leaves later ones out", () => {
    const report = upstreamReport({ spec }, reportOf(spec, "Failed", { a: exited(7), b: waiting(), app: waiting() }));
    expect(states(report.initContainers)).toEqual({ a: exited(7) });
    expect(states(report.containers)).toMatchObject({ app: exited(7) });
  });

  test("shows a container that will restart as waiting, with how it ended", () => {
    const looping = { ...spec, restartPolicy: "Always", initContainers: [] };
    const { containers } = upstreamReport({ spec: looping }, reportOf(looping, "Running", { app: exited(3) }));
    expect(containers).toMatchObject([{ state: waiting("CrashLoopBackOff"), lastState: exited(3) }]);
  });

  test("ends a container that was never offloaded when the pod fails", () => {
    const offloaded = { ...spec, initContainers: [] };
    const pod = virtualKubeletPod({ ...offloaded, containers: [{ name: "local" }, { name: "app" }] });
    pollAs(pod, upstreamReport(pod, reportOf(offloaded, "Failed", { app: exited(1) })));
    expect(pod.status.phase).toBe("Failed");
  });

  test("says nothing rather than list no containers", () => {
    expect(upstreamReport({}, { uid: "u", status: { phase: "Pending" } })).toBeUndefined();
  });
});
