import { countRuns, events, FINAL_STATUS, idle, logsOf, shell, startedAt } from "./phrases.ts";
import type { Scenario, Scenarios } from "./scenario.ts";

const failsOnce = (name: string, first: number, then: number): string[] => [
  countRuns(name),
  `[ $run = 1 ] && exit ${first}`,
  `exit ${then}`,
];

type Rules = NonNullable<Scenario["spec"]["containers"][number]["restartPolicyRules"]>;
const restartIf = (operator: string, ...values: number[]): Rules => [
  { action: "Restart", exitCodes: { operator, values } },
];

export const restarts: Scenarios = {
  "crash-loop": {
    rule: "a container that keeps exiting backs off, even with exit code 0",
    needs: ["restarts"],
    spec: { restartPolicy: "Always", containers: [shell("app", "echo done")] },
    steps: [{ see: "status", when: { containers: { app: { state: "CrashLoopBackOff" } } } }, events("BackOff")],
  },
  "restart-always": {
    rule: "Always restarts a failed container, keeping its last state and its previous log",
    needs: ["restarts", "probes", "liveLogs"],
    spec: {
      restartPolicy: "Always",
      containers: [
        shell("app", [countRuns("app"), 'echo "run $run"', "[ $run = 1 ] && exit 7", idle("app")], startedAt("app")),
      ],
    },
    steps: [
      { see: "status", when: "ready" },
      { see: "logs", of: "app", upTo: "run 2" },
      { see: "logs", of: "app", options: { previous: true } },
    ],
  },
  "restart-on-failure": {
    rule: "OnFailure retries init and app containers until they succeed, and only those that failed",
    needs: ["restarts"],
    spec: {
      restartPolicy: "OnFailure",
      initContainers: [shell("init", failsOnce("init", 1, 0))],
      containers: [
        shell("retried", failsOnce("retried", 2, 0)),
        shell("steady", [countRuns("steady"), 'echo "run $run"', 'wc -l <"$SHARED/init.runs"']),
      ],
    },
    steps: [FINAL_STATUS, ...logsOf("steady")],
  },
  "restart-rules": {
    rule: "a container's restart rules outrank its own policy, which outranks the pod's",
    needs: ["restarts"],
    spec: {
      containers: [
        shell("in", failsOnce("in", 42, 3), { restartPolicy: "Never", restartPolicyRules: restartIf("In", 41, 42) }),
        shell("not-in", failsOnce("not-in", 1, 4), {
          restartPolicy: "Never",
          restartPolicyRules: restartIf("NotIn", 4),
        }),
        shell("own-policy", failsOnce("own-policy", 1, 0), { restartPolicy: "OnFailure" }),
      ],
    },
    steps: [FINAL_STATUS],
  },
};
