import {
  events,
  FINAL_STATUS,
  idle,
  logsOf,
  mark,
  marked,
  PAUSE,
  run,
  shell,
  sidecar,
  startedAt,
  until,
} from "./phrases.ts";
import type { Scenarios } from "./scenario.ts";

// A deleted pod's logs go with it, so these containers report through their exit codes.
const exitBy = (name: string): string => `${marked(name)} && exit 0; exit 9`;

export const stopping: Scenarios = {
  "delete-gracefully": {
    rule: "a delete runs preStop, then signals the app, then the sidecar, and exit 0 makes an Always pod Succeeded",
    needs: ["sidecars", "restarts", "probes", "hooks"],
    spec: {
      restartPolicy: "Always",
      terminationGracePeriodSeconds: 120,
      initContainers: [sidecar("proxy", idle("proxy", exitBy("app-stopped")), startedAt("proxy"))],
      containers: [
        shell("app", idle("app", `${PAUSE}; ${mark("app-stopped")}; ${exitBy("hook-ran")}`), {
          ...startedAt("app"),
          lifecycle: { preStop: run(`${PAUSE}; ${mark("hook-ran")}`) },
        }),
        shell("bad-hook", idle("bad-hook"), { ...startedAt("bad-hook"), lifecycle: { preStop: run("exit 1") } }),
      ],
    },
    steps: [{ see: "status", when: "ready" }, { do: "delete" }, FINAL_STATUS, events("Killing", "FailedPreStopHook")],
  },
  "delete-kills": {
    rule: "a container that ignores the signal is killed after the grace period, which a second delete shortens",
    needs: ["probes"],
    spec: {
      terminationGracePeriodSeconds: 800,
      containers: [shell("deaf", ["trap '' TERM", mark("deaf"), "exec sleep 900"], startedAt("deaf"))],
    },
    steps: [{ do: "wait", until: "ready" }, { do: "delete" }, { do: "delete", gracePeriodSeconds: 1 }, FINAL_STATUS],
  },
  "delete-during-init": {
    rule: "a pod that is deleted during init fails, and starts nothing more",
    needs: ["liveLogs"],
    spec: {
      initContainers: [shell("init", `(${until(marked("init"))}; echo waiting) & ${idle("init", "exit 3")}`)],
      containers: [shell("app", "true")],
    },
    steps: [
      { see: "status", when: { containers: { init: { state: "running" } } } },
      { see: "logs", of: "init", upTo: "waiting" },
      ...logsOf("app"),
      { do: "delete" },
      FINAL_STATUS,
    ],
  },
  "pid-one": {
    rule: "the command is PID 1, so it ignores a SIGTERM that it does not handle",
    needs: ["pidNamespace", "liveLogs"],
    spec: { terminationGracePeriodSeconds: 1, containers: [shell("app", ['echo "pid $$$$"', "exec sleep 900"])] },
    steps: [{ do: "wait", until: "ready" }, { see: "logs", of: "app", upTo: "pid 1" }, { do: "delete" }, FINAL_STATUS],
  },
  deadline: {
    rule: "a pod that outlives its deadline fails",
    needs: [],
    spec: { activeDeadlineSeconds: 3, terminationGracePeriodSeconds: 1, containers: [shell("app", idle("app"))] },
    // On a slow backend the deadline passes before the container starts.
    steps: [{ see: "status", when: "ended", phaseOnly: true }],
  },
  "deadline-added": {
    rule: "a deadline that is added later stops the pod gracefully, and fails it even after exit 0",
    needs: ["podUpdates", "probes"],
    spec: { containers: [shell("app", idle("app"), startedAt("app"))] },
    steps: [
      { do: "wait", until: "ready" },
      { do: "update", change: { activeDeadlineSeconds: 1 } },
      FINAL_STATUS,
      events("DeadlineExceeded", "Killing"),
    ],
  },
};
