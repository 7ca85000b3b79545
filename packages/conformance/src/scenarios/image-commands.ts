import { FINAL_STATUS, fromCase, fromRegistry, shell, toTheEnd } from "./phrases.ts";
import type { Scenarios } from "./scenario.ts";

const BUSYBOX = fromRegistry("busybox:1.36");
const BOTH = { ...fromCase("entrypoint-and-cmd"), env: [{ name: "NAME", value: "expanded" }] };
const LONG_TEXT = "0123456789".repeat(10_000);
const MANY_WORDS = Array.from({ length: 20_000 }, (_, index) => `w${index.toString(36)}`);
const DIGEST_ARGUMENTS = ["sh", "-c", 'echo $#; printf "%s\\n" "$@" | sha256sum', "sh"];

export const imageCommands: Scenarios = {
  "image-commands": {
    rule: "command replaces the image's ENTRYPOINT and drops its CMD, and args replace its CMD",
    needs: ["images"],
    ...toTheEnd({
      containers: [
        { name: "neither", ...BOTH },
        { name: "args", ...BOTH, args: ["args", "$(NAME)"] },
        { name: "command", ...BOTH, command: ["echo", "command"] },
        { name: "command-and-args", ...BOTH, command: ["echo", "command"], args: ["args"] },
        { name: "entrypoint-only", ...fromCase("entrypoint-only") },
        { name: "cmd-only", ...fromCase("cmd-only") },
        { name: "args-over-cmd", ...fromCase("cmd-only"), args: ["echo", "args"] },
      ],
    }),
  },
  "image-environment": {
    rule: "the image's ENV arrives as written, under the pod's, and a missing working directory is made",
    needs: ["images"],
    ...toTheEnd({
      containers: [
        shell(
          "image-env-evaluated",
          "/bin/env | grep -E '^(PRICE|STAMP|SHARE|DOLLARS)=' | sort",
          fromCase("image-env-evaluated"),
        ),
        { name: "image-ld-preload", ...fromCase("image-ld-preload"), command: ["/app", "app ran"] },
        {
          name: "own-path",
          ...fromCase("own-path"),
          env: [{ name: "REPLACED", value: "pod, with no sight of $(KEPT)" }],
        },
        shell("default-path", 'echo "$PATH"; pwd', fromCase("no-command")),
        shell("workdir-missing", "pwd; stat -c %a .", fromCase("workdir-missing")),
        shell("workdir-of-pod", "pwd; [ -e /not ] || echo 'only this one is made'", {
          ...fromCase("workdir-missing"),
          workingDir: "/the/pods",
        }),
      ],
    }),
  },
  "image-unrunnable": {
    rule: "a file that the kernel cannot run fails its container, and is never handed to a shell",
    needs: ["images"],
    spec: {
      containers: ["no-interpreter", "no-format", "not-executable"].map((name) => ({
        name,
        ...fromCase("unrunnable"),
        command: [`/${name}`],
      })),
    },
    steps: [FINAL_STATUS],
  },
  "image-no-command": {
    rule: "a container with no command, of its own or its image's, is not created",
    needs: ["images"],
    spec: { containers: [{ name: "app", ...fromCase("no-command") }] },
    steps: [{ see: "status", when: { containers: { app: { state: "CreateContainerError" } } } }],
  },
  "large-arguments": {
    rule: "an argument or a variable of 100 KB, and 20,000 arguments, arrive whole",
    needs: ["images"],
    ...toTheEnd({
      containers: [
        { name: "long", ...BUSYBOX, command: DIGEST_ARGUMENTS, args: [LONG_TEXT] },
        { name: "many", ...BUSYBOX, command: DIGEST_ARGUMENTS, args: MANY_WORDS },
        shell("variable", 'echo "$LONG" | sha256sum', { ...BUSYBOX, env: [{ name: "LONG", value: LONG_TEXT }] }),
      ],
    }),
  },
  "memory-burst": {
    rule: "a container may use more memory than it requested, up to its limit",
    needs: ["images", "memoryLimit"],
    ...toTheEnd({
      containers: [
        // dd's own report holds a time, and would race with the other stream.
        shell("app", "dd if=/dev/zero of=/dev/null bs=400M count=60 2>/dev/null && echo done", {
          ...BUSYBOX,
          resources: { requests: { memory: "128Mi" }, limits: { memory: "1Gi" } },
        }),
      ],
    }),
  },
};
