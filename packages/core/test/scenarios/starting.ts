import { hook, probe, sidecar } from "@podferry/testkit";

const policy = (value) => ({ "podferry.io/sidecar-policy": value });

export const starting = [
  {
    name: "init containers run one at a time, and the apps only after all of them",
    pod: { initContainers: ["one", "two"], containers: ["b", "a"] },
    steps: [
      { atMs: 0, expect: { start: ["one"], states: { two: "PodInitializing", a: "PodInitializing" } } },
      {
        atMs: 1,
        started: ["one"],
        expect: {
          start: [],
          phase: "Pending",
          conditions: { Initialized: "containers with incomplete status: [one two]" },
        },
      },
      { atMs: 2, exited: { one: 0 }, expect: { start: ["two"], ready: { one: true } } },
      {
        atMs: 3,
        started: ["two"],
        exited: { two: 0 },
        expect: { start: ["b", "a"], conditions: { Initialized: "True" } },
      },
      {
        atMs: 4,
        started: ["a"],
        expect: { phase: "Pending", conditions: { Ready: "containers with unready status: [b]" } },
      },
      { atMs: 5, started: ["b"], expect: { phase: "Running", conditions: { Ready: "True" } } },
      {
        atMs: 6,
        exited: { a: 0, b: 0 },
        expect: { phase: "Succeeded", conditions: { Ready: "PodCompleted", PodReadyToStartContainers: "False" } },
      },
    ],
  },
  {
    name: "a failed init container fails a Never pod, and nothing after it starts",
    pod: { initContainers: ["one", "two"] },
    steps: [
      { atMs: 0, expect: { start: ["one"] } },
      {
        atMs: 1,
        started: ["one"],
        exited: { one: 3 },
        expect: {
          start: [],
          phase: "Failed",
          states: { one: "Error", two: "PodInitializing", app: "PodInitializing" },
        },
      },
    ],
  },
  {
    name: "an init container that runs out of memory has failed, even with exit code 0",
    pod: { initContainers: ["one"] },
    steps: [
      { atMs: 0, expect: { start: ["one"] } },
      { atMs: 1, started: ["one"], exited: { one: [0, "OOMKilled"] }, expect: { start: [], phase: "Failed" } },
    ],
  },
  {
    name: "under Always a failed init container is retried, and one that succeeded is not",
    pod: { restartPolicy: "Always", initContainers: ["one"] },
    steps: [
      { atMs: 0, expect: { start: ["one"] } },
      { atMs: 1, started: ["one"], exited: { one: 1 }, expect: { start: ["one"], phase: "Pending" } },
      { atMs: 2, started: ["one"], exited: { one: 0 }, expect: { start: ["app"], restarts: { one: 1 } } },
    ],
  },
  {
    name: "a container that exits 0 later does not hide one that failed",
    pod: { containers: ["fails", "succeeds"] },
    steps: [
      { atMs: 0, expect: { start: ["fails", "succeeds"], states: { fails: "ContainerCreating" } } },
      { atMs: 10, started: ["fails", "succeeds"], exited: { fails: 1 }, expect: { start: [], phase: "Running" } },
      { atMs: 20, exited: { fails: 0 }, expect: { exitCodes: { fails: 1 } } },
      {
        atMs: 5000,
        exited: { succeeds: 0 },
        expect: { phase: "Failed", states: { fails: "Error", succeeds: "Completed" } },
      },
    ],
  },
  {
    name: "a postStart hook holds later containers, and its own shows as waiting",
    pod: { containers: [{ name: "first", lifecycle: { postStart: hook } }, "second"] },
    steps: [
      { atMs: 0, expect: { start: ["first"] } },
      {
        atMs: 1,
        started: ["first"],
        expect: { start: [], hooks: ["first postStart"], states: { first: "ContainerCreating" } },
      },
      { atMs: 2, postStart: { first: true }, expect: { start: ["second"], states: { first: "Running" } } },
    ],
  },
  {
    name: "a failed postStart hook stops its container, preStop included",
    pod: { containers: [{ name: "app", lifecycle: { postStart: hook, preStop: hook } }] },
    steps: [
      { atMs: 0, expect: { start: ["app"] } },
      { atMs: 1, started: ["app"], postStart: { app: false }, expect: { hooks: ["app preStop"], stop: [] } },
      { atMs: 2, preStop: { app: true }, expect: { stop: ["app"] } },
      { atMs: 3, exited: { app: 143 }, expect: { phase: "Failed" } },
    ],
  },
  {
    name: "a sidecar without a startup probe counts as started after half a second",
    pod: { initContainers: [sidecar("side", { readinessProbe: probe(), livenessProbe: probe() })] },
    steps: [
      { atMs: 0, expect: { start: ["side"] } },
      { atMs: 100, started: ["side"], expect: { start: [], wakeAtMs: 600 } },
      { atMs: 600, expect: { start: ["app"] } },
      {
        atMs: 700,
        started: ["app"],
        expect: { phase: "Running", conditions: { ContainersReady: "containers with unready status: [side]" } },
      },
      { atMs: 800, readiness: { side: "passed" }, expect: { conditions: { ContainersReady: "True" } } },
    ],
  },
  {
    name: "in a Never pod, a sidecar that crashes before its startup probe passes is restarted, and the app then starts",
    pod: { initContainers: [sidecar("side", { startupProbe: probe() })] },
    steps: [
      { atMs: 0, expect: { start: ["side"] } },
      { atMs: 1, started: ["side"], exited: { side: 1 }, expect: { start: ["side"], phase: "Pending" } },
      { atMs: 2, started: ["side"], expect: { start: [], probes: [] } },
      { atMs: 1002, expect: { start: [], probes: ["side startup"] } },
      { atMs: 1010, startup: { side: "passed" }, expect: { start: ["app"], restarts: { side: 1 } } },
    ],
  },
  ...[
    ["started", ["app"]],
    ["strict", []],
  ].map(([value, start]) => ({
    name: `under the policy ${value}, an earlier sidecar that is down ${start.length ? "holds nothing" : "holds the app"}`,
    pod: { annotations: policy(value), initContainers: [sidecar("side"), "init"] },
    steps: [
      { atMs: 0, expect: { start: ["side"] } },
      { atMs: 0, started: ["side"], expect: {} },
      { atMs: 500, expect: { start: ["init"] } },
      { atMs: 600, started: ["init"], exited: { side: 1 }, expect: { start: ["side"] } },
      { atMs: 700, started: ["side"], exited: { init: 0 }, expect: { start } },
      { atMs: 1200, expect: { start: start.length ? [] : ["app"] } },
    ],
  })),
  {
    name: "under the policy ready, apps wait for sidecars' readiness, and sidecars do not",
    pod: {
      annotations: policy("ready"),
      initContainers: [sidecar("one", { readinessProbe: probe() }), sidecar("two")],
    },
    steps: [
      { atMs: 0, expect: { start: ["one"] } },
      { atMs: 0, started: ["one"], expect: {} },
      { atMs: 500, expect: { start: ["two"] } },
      { atMs: 500, started: ["two"], expect: {} },
      { atMs: 1000, expect: { start: [] } },
      { atMs: 1100, readiness: { one: "passed" }, expect: { start: ["app"] } },
    ],
  },
  {
    name: "a failed pull backs off, and does not hold the next app",
    pod: { containers: ["a", "b"] },
    steps: [
      { atMs: 0, blocked: { a: "ErrImagePull" }, expect: { start: ["b"], states: { a: "ErrImagePull" } } },
      {
        atMs: 2000,
        started: ["b"],
        expect: {
          phase: "Pending",
          wakeAtMs: 10_000,
          messages: { a: 'Back-off pulling image "image:1": ErrImagePull: why' },
        },
      },
      { atMs: 10_000, blocked: { a: "ErrImagePull" }, expect: { start: [] } },
      { atMs: 12_000, update: {}, expect: { start: [], wakeAtMs: 30_000, restarts: { a: 0 } } },
      { atMs: 13_000, update: { containers: [{ name: "a", image: "image:2" }, "b"] }, expect: { start: ["a"] } },
    ],
  },
  {
    name: "a container that lacks a ConfigMap is tried again as soon as an update comes",
    pod: {},
    steps: [
      {
        atMs: 0,
        blocked: { app: "CreateContainerConfigError" },
        expect: { start: [], states: { app: "CreateContainerConfigError" } },
      },
      { atMs: 5, update: {}, expect: { start: ["app"] } },
    ],
  },
  {
    name: "a command that cannot start is a run, and fails a Never pod",
    pod: {},
    steps: [
      { atMs: 0, expect: { start: ["app"] } },
      {
        atMs: 1,
        startFailed: { app: "no such file" },
        expect: { phase: "Failed", states: { app: "StartError" }, exitCodes: { app: 128 } },
      },
    ],
  },
  {
    name: "a readiness gate holds Ready until its condition is True",
    pod: { readinessGates: [{ conditionType: "x/gate" }] },
    steps: [
      { atMs: 0, expect: { start: ["app"] } },
      {
        atMs: 1,
        started: ["app"],
        expect: {
          conditions: {
            ContainersReady: "True",
            Ready: 'corresponding condition of pod readiness gate "x/gate" does not exist.',
          },
        },
      },
      {
        atMs: 2,
        update: { status: { conditions: [{ type: "x/gate", status: "True" }] } },
        expect: { conditions: { Ready: "True" } },
      },
    ],
  },
];
