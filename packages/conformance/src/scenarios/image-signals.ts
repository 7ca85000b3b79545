import { FINAL_STATUS, fromCase, logsOf, mark, marked, shell, sidecar, until } from "./phrases.ts";
import type { Scenarios } from "./scenario.ts";

const TRAPS = ["TERM", "QUIT", "USR1", "USR2", "37"].map((signal) => `trap 'echo got ${signal}; exit 0' ${signal}`);
const STOPPED = ["stopsignal-name", "stopsignal-short", "stopsignal-number", "stopsignal-realtime"];

export const imageSignals: Scenarios = {
  "stopsignal-realtime": {
    rule: "a deadline stops a container with its image's STOPSIGNAL, a real-time one too",
    needs: ["images", "podUpdates", "liveLogs"],
    spec: { containers: [shell("app", [...TRAPS, "echo up", until("false")], fromCase("stopsignal-realtime"))] },
    steps: [
      { do: "wait", until: "ready" },
      { see: "logs", of: "app", upTo: "up" },
      { do: "update", change: { activeDeadlineSeconds: 1 } },
      FINAL_STATUS,
      ...logsOf("app"),
    ],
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
