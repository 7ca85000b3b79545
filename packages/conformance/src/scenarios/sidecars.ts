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
  sidecar,
  startedAt,
  trace,
  until,
} from "./phrases.ts";
import type { Scenarios } from "./scenario.ts";

export const sidecars: Scenarios = {
  "sidecar-order": {
    rule: "sidecars gate by starting, not by readiness, stop in reverse after the app, and never decide the phase",
    needs: ["sidecars", "probes"],
    spec: {
      terminationGracePeriodSeconds: 120,
      initContainers: [
        sidecar(
          "outer",
          ["sleep 1", trace("outer starts"), idle("outer", `${trace("outer stops")}; ${PRINT_TRACE}; exit 5`)],
          startedAt("outer"),
        ),
        shell("between", trace("init runs")),
        sidecar("inner", [trace("inner starts"), idle("inner", `${PAUSE}; ${trace("inner stops")}; exit 6`)], {
          ...startedAt("inner"),
          readinessProbe: probe({ ...run("false"), periodSeconds: 10 }),
        }),
      ],
      containers: [shell("app", [PAUSE, trace("app ends")])],
    },
    steps: [FINAL_STATUS, ...logsOf("outer"), events("Killing")],
  },
  "sidecar-restarts": {
    rule: "in a Never pod a sidecar restarts, whether it crashes before the app starts or exits 0 beside it",
    needs: ["sidecars", "probes"],
    spec: {
      initContainers: [
        sidecar("crashes", [countRuns("crashes"), "[ $run = 1 ] && exit 1", idle("up")], startedAt("up")),
        sidecar("quits", [
          countRuns("quits"),
          `if [ $run = 1 ]; then ${until(marked("app"))}; exit 0; fi`,
          idle("back"),
        ]),
      ],
      containers: [shell("app", [`${marked("up")} || exit 9`, mark("app"), until(marked("back"))])],
    },
    steps: [FINAL_STATUS],
  },
  "init-fails-beside-sidecar": {
    rule: "a failed init container stops the sidecar before it",
    needs: ["sidecars"],
    spec: {
      initContainers: [sidecar("proxy", idle("proxy", "exit 4")), shell("fails", [until(marked("proxy")), "exit 2"])],
      containers: [shell("app", "true")],
    },
    steps: [FINAL_STATUS],
  },
};
