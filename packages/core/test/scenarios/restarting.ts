import { probe } from "@podferry/testkit";

const begin = { atMs: 0, expect: { start: ["app"] } };

function crashLoop(delaysSeconds) {
  let atMs = 0;
  return delaysSeconds.flatMap((seconds) => {
    const crash = { atMs, started: ["app"], exited: { app: 1 } };
    atMs += seconds * 1000;
    if (seconds === 0) return [{ ...crash, expect: { start: ["app"] } }];
    return [
      {
        ...crash,
        expect: {
          start: [],
          wakeAtMs: atMs,
          phase: "Running",
          states: { app: "CrashLoopBackOff" },
          lastExitCodes: { app: 1 },
        },
      },
      { atMs, expect: { start: ["app"] } },
    ];
  });
}

export const restarting = [
  {
    name: "restarts wait 0, 10, 20 … 300 seconds",
    pod: { restartPolicy: "Always" },
    steps: [begin, ...crashLoop([0, 10, 20, 40, 80, 160, 300, 300])],
  },
  {
    name: "the back-off message gives the whole delay, and the count rises only with the next instance",
    pod: { restartPolicy: "Always" },
    steps: [
      begin,
      ...crashLoop([0, 10, 20, 40]),
      {
        atMs: 70_000,
        started: ["app"],
        exited: { app: 0 },
        expect: {
          restarts: { app: 4 },
          messages: { app: "back-off 1m20s restarting failed container=app pod=pod_ns(uid-1)" },
        },
      },
    ],
  },
  {
    name: "ten minutes of running forgive earlier crashes",
    pod: { restartPolicy: "Always" },
    steps: [
      begin,
      ...crashLoop([0, 10]),
      { atMs: 10_000, started: ["app"], expect: {} },
      { atMs: 610_001, exited: { app: 1 }, expect: { start: ["app"] } },
    ],
  },
  {
    name: "OnFailure restarts until exit 0",
    pod: { restartPolicy: "OnFailure" },
    steps: [
      begin,
      ...crashLoop([0]),
      {
        atMs: 1,
        started: ["app"],
        exited: { app: 0 },
        expect: { phase: "Succeeded", restarts: { app: 1 }, lastExitCodes: { app: 1 } },
      },
    ],
  },
  {
    name: "a restart rule outranks the container's policy, which outranks the pod's",
    pod: {
      restartPolicy: "Always",
      containers: [
        {
          name: "app",
          restartPolicy: "Never",
          restartPolicyRules: [{ action: "Restart", exitCodes: { operator: "In", values: [42] } }],
        },
      ],
    },
    steps: [
      begin,
      { atMs: 1, started: ["app"], exited: { app: 42 }, expect: { start: ["app"] } },
      { atMs: 2, started: ["app"], exited: { app: 1 }, expect: { start: [], phase: "Failed" } },
    ],
  },
  {
    name: "liveness failures in a row stop a container, which restarts even after exit 0; errors count neither way",
    pod: {
      restartPolicy: "OnFailure",
      containers: [{ name: "app", livenessProbe: probe({ failureThreshold: 2, terminationGracePeriodSeconds: 5 }) }],
    },
    steps: [
      begin,
      { atMs: 0, started: ["app"], expect: { probes: [], wakeAtMs: 1000 } },
      { atMs: 1000, liveness: { app: "failed" }, expect: { stop: [] } },
      { atMs: 2000, liveness: { app: "passed" }, expect: { stop: [] } },
      { atMs: 3000, liveness: { app: "failed" }, expect: { stop: [] } },
      { atMs: 4000, liveness: { app: "errored" }, expect: { stop: [] } },
      {
        atMs: 5000,
        liveness: { app: "failed" },
        expect: { stop: ["app"], wakeAtMs: 10_000, events: ["Container app failed liveness probe, will be restarted"] },
      },
      { atMs: 5001, exited: { app: 0 }, expect: { start: ["app"], phase: "Running" } },
    ],
  },
  {
    name: "a startup probe holds back the others, and stops a Never container for good",
    pod: {
      containers: [
        { name: "app", startupProbe: probe({ failureThreshold: 1 }), livenessProbe: probe(), readinessProbe: probe() },
      ],
    },
    steps: [
      begin,
      { atMs: 0, started: ["app"], expect: { phase: "Running", ready: { app: false } } },
      { atMs: 1000, expect: { probes: ["app startup"] } },
      { atMs: 1001, startup: { app: "failed" }, expect: { stop: ["app"], events: ["Stopping container app"] } },
      { atMs: 1002, exited: { app: 143 }, expect: { phase: "Failed" } },
    ],
  },
  {
    name: "readiness follows its thresholds",
    pod: { containers: [{ name: "app", readinessProbe: probe({ successThreshold: 2, failureThreshold: 2 }) }] },
    steps: [
      begin,
      { atMs: 0, started: ["app"], expect: { probes: ["app readiness"] } },
      ...[
        ["passed", false],
        ["passed", true],
        ["failed", true],
        ["failed", false],
      ].map(([result, ready], index) => ({
        atMs: index * 1000,
        readiness: { app: result },
        expect: { ready: { app: ready }, stop: [] },
      })),
    ],
  },
  {
    name: "a changed image restarts a container under any policy",
    pod: {},
    steps: [
      begin,
      {
        atMs: 1,
        started: ["app"],
        update: { containers: [{ name: "app", image: "image:2" }] },
        expect: { stop: ["app"] },
      },
      {
        atMs: 2,
        exited: { app: 143 },
        expect: { start: ["app"], phase: "Running", states: { app: "ContainerCreating" } },
      },
    ],
  },
  {
    name: "a new sandbox runs the init containers again, and not the apps that succeeded",
    pod: { restartPolicy: "OnFailure", initContainers: ["init"], containers: ["done", "busy"] },
    steps: [
      { atMs: 0, expect: { start: ["init"] } },
      { atMs: 1, started: ["init"], exited: { init: 0 }, expect: { start: ["done", "busy"] } },
      {
        atMs: 2,
        started: ["done", "busy"],
        exited: { done: 0 },
        sandboxLost: true,
        expect: { stop: ["busy"], start: [] },
      },
      { atMs: 3, exited: { busy: 143 }, expect: { start: ["init"] } },
      { atMs: 4, started: ["init"], expect: { phase: "Pending", restarts: { init: 1 } } },
      { atMs: 5, exited: { init: 0 }, expect: { start: ["busy"] } },
    ],
  },
  {
    name: "a Never pod ends with its sandbox",
    pod: {},
    steps: [
      begin,
      { atMs: 1, started: ["app"], sandboxLost: true, expect: { stop: ["app"] } },
      { atMs: 2, exited: { app: 143 }, expect: { start: [], phase: "Failed" } },
    ],
  },
];
