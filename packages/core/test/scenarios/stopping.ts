import { hook, sidecar } from "@podferry/testkit";

const running = [
  { atMs: 0, expect: { start: ["app"] } },
  { atMs: 0, started: ["app"], expect: { phase: "Running" } },
];

const withSidecars = [
  { atMs: 0, expect: { start: ["one"] } },
  { atMs: 0, started: ["one"], expect: {} },
  { atMs: 500, expect: { start: ["two"] } },
  { atMs: 500, started: ["two"], expect: {} },
  { atMs: 1000, expect: { start: ["app"] } },
  { atMs: 1000, started: ["app"], expect: { phase: "Running" } },
];

export const stopping = [
  {
    name: "sidecars stop in reverse order after the apps; the final phase waits for them and ignores their codes",
    pod: { initContainers: [sidecar("one"), sidecar("two")] },
    steps: [
      ...withSidecars,
      { atMs: 2000, exited: { app: 0 }, expect: { stop: ["two"], phase: "Running" } },
      { atMs: 2001, exited: { two: 143 }, expect: { stop: ["one"], start: [], phase: "Running" } },
      { atMs: 32_000, expect: { kill: ["one"] } },
      { atMs: 32_001, exited: { one: 137 }, expect: { phase: "Succeeded" } },
    ],
  },
  {
    name: "all preStop hooks start together on one clock, and each process still gets two seconds",
    pod: {
      terminationGracePeriodSeconds: 10,
      initContainers: [sidecar("one", { lifecycle: { preStop: hook } }), sidecar("two")],
      containers: [{ name: "app", lifecycle: { preStop: hook } }],
    },
    steps: [
      ...withSidecars,
      { atMs: 2000, delete: {}, expect: { hooks: ["one preStop", "app preStop"], stop: [] } },
      { atMs: 3000, preStop: { one: true }, expect: { stop: [], wakeAtMs: 12_000 } },
      { atMs: 12_000, expect: { hooks: [], stop: ["one", "two", "app"], kill: [] } },
      { atMs: 14_000, expect: { kill: ["one", "two", "app"] } },
    ],
  },
  {
    name: "a deleted pod's phase follows its exit codes, not its policy",
    pod: { restartPolicy: "Always" },
    steps: [
      ...running,
      { atMs: 1, delete: {}, expect: { stop: ["app"] } },
      { atMs: 2, exited: { app: 0 }, expect: { start: [], phase: "Succeeded" } },
    ],
  },
  {
    name: "a later delete can only shorten the grace period, and 0 kills at once",
    pod: {},
    steps: [
      ...running,
      { atMs: 0, delete: { graceSeconds: 20 }, expect: { stop: ["app"], wakeAtMs: 20_000 } },
      { atMs: 1000, delete: { graceSeconds: 60 }, expect: { wakeAtMs: 20_000 } },
      { atMs: 1000, delete: { graceSeconds: 5 }, expect: { stop: [], wakeAtMs: 6000 } },
      { atMs: 1001, delete: { graceSeconds: 0 }, expect: { kill: ["app"] } },
    ],
  },
  {
    name: "a delete waits for a start whose outcome is unknown",
    pod: {},
    steps: [
      { atMs: 0, expect: { start: ["app"] } },
      { atMs: 1, delete: {}, expect: { phase: "Pending" } },
      { atMs: 2, started: ["app"], expect: { stop: ["app"] } },
    ],
  },
  {
    name: "a pod deleted before anything ran is Failed, and only its first container is marked unknown",
    pod: { initContainers: ["one", "two"] },
    steps: [
      {
        atMs: 0,
        delete: {},
        expect: {
          start: [],
          phase: "Failed",
          conditions: { Ready: "containers with unready status: [app]" },
          states: { one: "ContainerStatusUnknown", two: "PodInitializing", app: "PodInitializing" },
        },
      },
    ],
  },
  {
    name: "a pod deleted while it backs off shows its last exit",
    pod: { restartPolicy: "Always" },
    steps: [
      ...running,
      { atMs: 1, exited: { app: 1 }, expect: { start: ["app"] } },
      {
        atMs: 2,
        started: ["app"],
        exited: { app: 2 },
        delete: {},
        expect: { phase: "Failed", exitCodes: { app: 2 }, lastExitCodes: { app: 1 } },
      },
    ],
  },
  {
    name: "the deadline stops the pod gracefully, and fails it whatever it exits with",
    pod: { activeDeadlineSeconds: 60 },
    steps: [
      ...running,
      { atMs: 1, update: { activeDeadlineSeconds: 5 }, expect: { wakeAtMs: 5000 } },
      { atMs: 5000, expect: { stop: ["app"], phase: "Running", reason: undefined } },
      {
        atMs: 5001,
        exited: { app: 0 },
        expect: { phase: "Failed", reason: "DeadlineExceeded", states: { app: "Completed" } },
      },
    ],
  },
  {
    name: "a deadline during init leaves the apps waiting",
    pod: { activeDeadlineSeconds: 1, initContainers: ["init"] },
    steps: [
      { atMs: 0, expect: { start: ["init"] } },
      { atMs: 1000, started: ["init"], expect: { stop: ["init"] } },
      { atMs: 1001, exited: { init: 0 }, expect: { phase: "Failed", states: { app: "PodInitializing" } } },
    ],
  },
  {
    name: "a pod deleted while its init container backs off keeps the conditions of a Pending pod",
    pod: { restartPolicy: "Always", initContainers: ["init"] },
    steps: [
      { atMs: 0, expect: { start: ["init"] } },
      {
        atMs: 1,
        started: ["init"],
        exited: { init: 2 },
        delete: {},
        expect: { phase: "Failed", conditions: { Ready: "containers with unready status: [app]" } },
      },
    ],
  },
  {
    name: "the deadline counts from a start time that the pod brings with it",
    pod: { activeDeadlineSeconds: 5, status: { startTime: "1969-12-31T23:59:50Z" } },
    steps: [{ atMs: 0, expect: { start: [], phase: "Failed", reason: "DeadlineExceeded" } }],
  },
];
