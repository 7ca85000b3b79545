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
    rule: "in a Never pod a sidecar restarts, after a crash before the app starts, an exit 0, or a failed liveness probe",
    needs: ["sidecars", "probes"],
    spec: {
      initContainers: [
        sidecar("crashes", [countRuns("crashes"), "[ $run = 1 ] && exit 1", idle("up")], startedAt("up")),
        sidecar("quits", [
          countRuns("quits"),
          `if [ $run = 1 ]; then ${until(marked("app"))}; exit 0; fi`,
          idle("back"),
        ]),
        sidecar("sickens", [countRuns("sickens"), idle("sickens-$run", 'rm -f "$SHARED/sickens-1"; exit 0')], {
          livenessProbe: probe({ ...run(`! { ${marked("app")} && ${marked("sickens-1")}; }`), failureThreshold: 2 }),
        }),
      ],
      containers: [
        shell("app", [`${marked("up")} || exit 9`, mark("app"), until(marked("back")), until(marked("sickens-2"))]),
      ],
    },
    steps: [FINAL_STATUS, events("Killing")],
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
