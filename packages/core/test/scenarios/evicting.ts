const MIB = 2 ** 20;
const MESSAGE = 'Usage of EmptyDir volume "data" exceeds the limit "1Mi". ';

const mounting = (name, ...volumes) => ({ name, volumeMounts: volumes.map((name) => ({ name, mountPath: name })) });
const volumes = [{ name: "data", emptyDir: { sizeLimit: "1024Ki" } }];
const limited = { volumes, containers: [mounting("app", "data")] };

const running = [
  { atMs: 0, expect: { start: ["app"] } },
  { atMs: 0, started: ["app"], expect: { phase: "Running", watches: ["data"] } },
];

export const evicting = [
  {
    name: "only a mounted emptyDir with a limit above zero is measured",
    pod: {
      volumes: [
        { name: "free", emptyDir: {} },
        { name: "zero", emptyDir: { sizeLimit: "0" } },
        { name: "unmounted", emptyDir: { sizeLimit: "1Mi" } },
        { name: "memory", emptyDir: { medium: "Memory", sizeLimit: "1Mi" } },
      ],
      containers: [mounting("app", "free", "zero", "memory")],
    },
    steps: [{ atMs: 0, expect: { watches: ["memory"] } }],
  },
  {
    name: "a volume over its limit evicts the pod, which fails whatever its policy and exit code",
    pod: { ...limited, restartPolicy: "Always" },
    steps: [
      ...running,
      { atMs: 1000, measured: { data: MIB }, expect: { stop: [], events: [], watches: ["data"] } },
      {
        atMs: 2000,
        measured: { data: MIB + 1 },
        expect: { stop: ["app"], events: [MESSAGE, "Stopping container app"], watches: [], reason: undefined },
      },
      {
        atMs: 2001,
        exited: { app: 0 },
        expect: {
          start: [],
          phase: "Failed",
          reason: "Evicted",
          message: MESSAGE,
          states: { app: "Completed" },
          conditions: { Ready: "PodFailed", ContainersReady: "PodFailed", PodReadyToStartContainers: "False" },
        },
      },
    ],
  },
  {
    name: "an eviction ignores the pod's grace period, and a later delete does not hide it",
    pod: { ...limited, terminationGracePeriodSeconds: 600 },
    steps: [
      ...running,
      { atMs: 1000, measured: { data: 2 * MIB }, expect: { stop: ["app"], wakeAtMs: 3000 } },
      { atMs: 1500, delete: { graceSeconds: 0 }, expect: { kill: ["app"] } },
      { atMs: 1501, exited: { app: 137 }, expect: { phase: "Failed", reason: "Evicted", message: MESSAGE } },
    ],
  },
  {
    name: "an eviction during init leaves the apps waiting",
    pod: { volumes, initContainers: [mounting("init", "data")] },
    steps: [
      { atMs: 0, expect: { start: ["init"] } },
      { atMs: 1000, started: ["init"], measured: { data: 2 * MIB }, expect: { stop: ["init"] } },
      { atMs: 1001, exited: { init: 0 }, expect: { reason: "Evicted", states: { app: "PodInitializing" } } },
    ],
  },
  {
    name: "a pod that ends before it is measured succeeds",
    pod: limited,
    steps: [...running, { atMs: 1, exited: { app: 0 }, expect: { phase: "Succeeded", watches: [] } }],
  },
];
