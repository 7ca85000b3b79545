import { FINAL_STATUS, idle, logsOf, mark, marked, shell, until } from "./phrases.ts";
import { PORT, type Scenarios, type SessionRequest, type Step } from "./scenario.ts";

const exec = (script: string, extra: Partial<SessionRequest> = {}): Step => ({
  see: "session",
  container: "app",
  command: ["sh", "-c", script],
  ...extra,
});

export const sessions: Scenarios = {
  exec: {
    rule: "exec has the container's environment and directory, separate streams, input and an exit code",
    needs: ["exec"],
    spec: { containers: [shell("app", idle("app"), { workingDir: "/tmp", env: [{ name: "WHO", value: "a 'b' c" }] })] },
    steps: [
      { do: "wait", until: "ready" },
      exec(`${until(marked("app"))}; echo "$WHO"; pwd; echo trouble >&2; exit 3`),
      { see: "session", container: "app", command: ["printf", "[%s]", "", "a  b", "$WHO", "$(WHO)", "'\n"] },
      exec("tr a-z A-Z", { stdin: "until the input ends\n" }),
      exec("seq 50000"),
      exec("[ -t 0 ] && [ -t 1 ] && echo terminal; exit 4", { tty: true }),
    ],
  },
  attach: {
    rule: "attach reaches the container's own input and output",
    needs: ["attach", "interactive"],
    spec: { containers: [shell("app", 'read -r line; echo "got $line"; sleep 1', { stdin: true })] },
    steps: [
      { do: "wait", until: "ready" },
      { see: "session", container: "app", stdin: "hello\n" },
      FINAL_STATUS,
      ...logsOf("app"),
    ],
  },
  "port-forward": {
    rule: "a pod's containers share a loopback, which a forwarded port reaches",
    needs: ["portForward"],
    spec: {
      containers: [
        shell("server", [
          'echo hello >"$SHARED/small"; seq 50000 >"$SHARED/large"',
          `busybox httpd -f -p 127.0.0.1:${PORT} -h "$SHARED" >/dev/null 2>&1 &`,
          "trap 'kill $!; exit 0' TERM; wait",
        ]),
        shell("client", until(`busybox wget -Y off -qO- http://127.0.0.1:${PORT}/small 2>/dev/null`)),
      ],
    },
    steps: [
      { see: "status", when: { containers: { server: { ready: true }, client: { state: "terminated" } } } },
      ...logsOf("client"),
      { see: "page", path: "/small" },
      { see: "page", path: "/large" },
    ],
  },
  "released-steps": {
    rule: "steps are released by an annotation through a downward API file, and report by termination message",
    needs: ["volumeMounts", "liveVolumes", "podUpdates", "terminationMessage"],
    spec: {
      volumes: [
        {
          name: "downward",
          downwardAPI: {
            items: [{ path: "ready", fieldRef: { fieldPath: "metadata.annotations['example.com/ready']" } }],
          },
        },
      ],
      containers: [
        shell(
          "step-one",
          [until("[ -s /steps/downward/ready ]"), "cat /steps/downward/ready >/steps/termination", mark("one")],
          {
            terminationMessagePath: "/steps/termination",
            volumeMounts: [{ name: "downward", mountPath: "/steps/downward" }],
          },
        ),
        shell("step-two", [until(marked("one")), `printf '[{"key":"result","value":"42"}]' >/steps/termination`], {
          terminationMessagePath: "/steps/termination",
        }),
      ],
    },
    steps: [
      { see: "status", when: "ready" },
      { do: "update", change: { annotations: { "example.com/ready": "READY" } } },
      FINAL_STATUS,
    ],
  },
  "exec-kill-one": {
    rule: "exec sees the container's command as PID 1, so `kill 1` stops a helper that outlives the work",
    needs: ["exec", "pidNamespace"],
    spec: {
      containers: [shell("main", until(marked("helper"))), shell("helper", idle("helper", "echo told; exit 0"))],
    },
    steps: [
      { see: "status", when: { containers: { main: { state: "terminated" }, helper: { ready: true } } } },
      { do: "signal", container: "helper", command: ["sh", "-c", "kill 1"] },
      FINAL_STATUS,
      ...logsOf("helper"),
    ],
  },
};
