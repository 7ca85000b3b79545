import { FINAL_STATUS, fromCase, logsOf, mark, marked, shell, sidecar, toTheEnd, until } from "./phrases.ts";
import type { Scenarios } from "./scenario.ts";

const TRAPS = ["TERM", "QUIT", "USR1", "USR2", "37"].map((signal) => `trap 'echo got ${signal}; exit 0' ${signal}`);
const STOPPED = ["stopsignal-name", "stopsignal-short", "stopsignal-number", "stopsignal-realtime"];

export const imageSignals: Scenarios = {
  "stopsignal-realtime": {
    rule: "a deadline stops a container with its image's STOPSIGNAL, a real-time one too",
    needs: ["images"],
    ...toTheEnd({
      // Long enough for a job to wait in a queue, and a busy node to pull.
      activeDeadlineSeconds: 60,
      containers: [
        shell(
          "app",
          'trap "echo got 37; exit 0" 37; trap "echo got TERM; exit 1" TERM; while :; do sleep 1; done',
          fromCase("stopsignal-realtime"),
        ),
      ],
    }),
  },
  "stop-signals": {
    rule: "a STOPSIGNAL is a name, with or without SIG, or a number",
    needs: ["images", "sidecars"],
    spec: {
      initContainers: STOPPED.map((name) => sidecar(name, [...TRAPS, mark(name), until("false")], fromCase(name))),
      containers: [shell("app", STOPPED.map(marked).map(until))],
    },
    steps: [FINAL_STATUS, ...logsOf(...STOPPED)],
  },
};
