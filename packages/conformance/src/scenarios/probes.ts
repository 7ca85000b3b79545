import type { Container } from "@podferry/core";
import {
  countRuns,
  events,
  FINAL_STATUS,
  idle,
  logsOf,
  mark,
  marked,
  PAUSE,
  PRINT_TRACE,
  probe,
  run,
  shell,
  startedAt,
  trace,
  until,
} from "./phrases.ts";
import { PORT, type Scenarios } from "./scenario.ts";

const POD_IP: Partial<Container> = {
  env: [{ name: "POD_IP", valueFrom: { fieldRef: { fieldPath: "status.podIP" } } }],
};
const WEB_SERVER = [
  mark("healthy"),
  `busybox httpd -f -p "$POD_IP:${PORT}" -h "$SHARED" >/dev/null 2>&1 &`,
  "trap 'kill $!; exit 0' TERM; wait",
];

/** Passes until the container handles signals, so that the kill finds it prepared. */
const failsOnceMarked = (name: string): string => `if ${marked(name)}; then printf unwell; exit 1; fi`;

export const probes: Scenarios = {
  readiness: {
    rule: "HTTP, TCP and exec probes decide readiness, by port name or number, and a 404 fails a probe but not a hook",
    needs: ["probes", "hooks"],
    spec: {
      containers: [
        shell("http", WEB_SERVER, {
          ...POD_IP,
          ports: [{ name: "web", containerPort: PORT }],
          readinessProbe: probe({ httpGet: { port: "web", path: "/healthy" } }),
          lifecycle: { postStart: run(until(`busybox wget -Y off -qO- "http://$POD_IP:${PORT}/healthy"`)) },
        }),
        shell("tcp", idle("tcp"), {
          readinessProbe: probe({ tcpSocket: { port: PORT }, successThreshold: 2 }),
          lifecycle: { postStart: { httpGet: { port: PORT, path: "/absent" } } },
        }),
        shell("not-found", idle("not-found"), { readinessProbe: probe({ httpGet: { port: PORT, path: "/absent" } }) }),
        shell("slow", idle("slow"), { readinessProbe: { ...run("sleep 3"), timeoutSeconds: 1, periodSeconds: 10 } }),
        shell("exec", ["sleep 4", idle("exec")], {
          readinessProbe: probe(run(marked("exec"))),
          lifecycle: { postStart: { sleep: { seconds: 1 } } },
        }),
      ],
    },
    steps: [
      { see: "status", when: { containers: { http: { ready: true }, tcp: { ready: true }, exec: { ready: true } } } },
    ],
  },
  liveness: {
    rule: "a failed liveness probe stops the container, which OnFailure restarts even after exit 0",
    needs: ["probes", "restarts"],
    spec: {
      restartPolicy: "OnFailure",
      containers: [
        shell("app", [countRuns("app"), "[ $run = 1 ] || exit 0", idle("sick", 'rm "$SHARED/sick"; exit 0')], {
          livenessProbe: probe({ ...run(failsOnceMarked("sick")), failureThreshold: 2 }),
        }),
      ],
    },
    steps: [FINAL_STATUS, events("Killing")],
  },
  "liveness-never": {
    rule: "liveness waits for the startup probe, and under Never its kill is final",
    needs: ["probes"],
    spec: {
      containers: [
        shell("app", ["sleep 2", idle("app", "exit 8")], {
          startupProbe: probe({ ...run(until(marked("app"))), failureThreshold: 900 }),
          livenessProbe: probe({ ...run("printf unwell; exit 1"), failureThreshold: 1, periodSeconds: 3 }),
        }),
      ],
    },
    steps: [FINAL_STATUS, events("Killing")],
  },
  "startup-fails": {
    rule: "a container that never passes its startup probe is stopped, and no other is",
    needs: ["probes"],
    spec: {
      containers: [
        shell("app", idle("app", `${mark("stopped")}; exit 6`), {
          startupProbe: probe({ ...run(`${until(marked("app"))}; printf unwell; exit 1`), failureThreshold: 1 }),
        }),
        shell("bystander", until(marked("stopped"))),
      ],
    },
    steps: [FINAL_STATUS, events("Killing", "Unhealthy")],
  },
  "post-start": {
    rule: "postStart holds the next container, and its failure stops its own",
    needs: ["hooks"],
    spec: {
      containers: [
        shell("hooked", until(marked("over")), { lifecycle: { postStart: run(`${PAUSE}; ${trace("hook ends")}`) } }),
        shell("bad-hook", idle("bad-hook", "exit 4"), {
          lifecycle: { postStart: run(`${until(marked("bad-hook"))}; ${trace("bad hook ends")}; exit 1`) },
        }),
        shell("next", [trace("next starts"), PRINT_TRACE, mark("over")]),
      ],
    },
    steps: [FINAL_STATUS, ...logsOf("next"), events("FailedPostStartHook")],
  },
  "readiness-gate": {
    rule: "a pod is not Ready until the condition of its readiness gate is True",
    needs: ["readinessGates", "podUpdates", "probes"],
    spec: {
      readinessGates: [{ conditionType: "example.com/gate" }],
      containers: [shell("app", idle("app"), startedAt("app"))],
    },
    steps: [
      { see: "status", when: { containers: { app: { ready: true } } } },
      { do: "update", change: { openGate: "example.com/gate" } },
      { see: "status", when: "ready" },
    ],
  },
};
