import { FINAL_STATUS, logsOf, shell } from "./phrases.ts";
import type { LogOptions, Scenarios, Step } from "./scenario.ts";

const read = (options: LogOptions): Step => ({ see: "logs", of: "lines", options });
const FALL_BACK = { terminationMessagePolicy: "FallbackToLogsOnError" };

export const output: Scenarios = {
  logs: {
    rule: "logs hold both streams whole, and honour every option",
    needs: [],
    spec: {
      containers: [
        shell("lines", "echo one; echo; echo three; echo 'four  ü'; echo five"),
        shell("errors", "echo direct >&2; echo 'by name' >/dev/stderr; echo after >&2"),
        // Two flaws of containerd are kept out: without the pause it can lose the end of this output, and its
        // `tailLines` counts each 16 KiB of a long line as a line.
        shell("bulk", "head -c 40000 /dev/zero | tr '\\0' x; echo; seq 20000; sleep 2"),
      ],
    },
    steps: [
      FINAL_STATUS,
      ...logsOf("lines", "errors", "bulk"),
      read({ tailLines: 2 }),
      read({ tailLines: 0 }),
      read({ tailLines: 99, follow: true }),
      read({ limitBytes: 8 }),
      read({ timestamps: true, tailLines: 4, limitBytes: 66 }),
      read({ sinceMs: Date.UTC(2001, 0) }),
      read({ sinceMs: Date.UTC(2201, 0) }),
      read({ previous: true }),
      { see: "logs", of: "bulk", options: { tailLines: 2 } },
    ],
  },
  "logs-follow": {
    rule: "a followed log delivers later lines, and ends with the container",
    needs: ["liveLogs"],
    spec: { containers: [shell("app", ["echo first", "sleep 3", "echo second", "printf unfinished"])] },
    steps: [
      { do: "wait", until: { containers: { app: { state: "begun" } } } },
      { see: "logs", of: "app", options: { follow: true } },
      FINAL_STATUS,
    ],
  },
  "termination-messages": {
    rule: "a termination message is the end of its file, or of the log after a failure if the pod asks for that",
    needs: ["terminationMessage"],
    spec: {
      containers: [
        shell("long", "seq 2000 >/dev/termination-log"),
        shell("own-path", "echo ignored; printf mine >/result/message; exit 1", {
          ...FALL_BACK,
          terminationMessagePath: "/result/message",
        }),
        shell("from-log", "seq 100; exit 2", FALL_BACK),
        shell("succeeds", "echo ignored", FALL_BACK),
      ],
    },
    steps: [FINAL_STATUS],
  },
};
