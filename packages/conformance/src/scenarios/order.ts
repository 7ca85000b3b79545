import { events, FINAL_STATUS, logsOf, mark, marked, PAUSE, PRINT_TRACE, shell, trace, until } from "./phrases.ts";
import { IMAGE, type Scenarios } from "./scenario.ts";

const step = (name: string): string[] => [trace(`${name} begins`), PAUSE, trace(`${name} ends`)];
const meet = (self: string, other: string): string[] => [mark(self), until(marked(other)), PRINT_TRACE];

export const order: Scenarios = {
  "init-order": {
    rule: "init containers run one at a time, in order, and then the app containers run together",
    needs: [],
    spec: {
      initContainers: [shell("z-first", step("first")), shell("a-second", step("second"))],
      containers: [shell("right", meet("right", "left")), shell("left", meet("left", "right"))],
    },
    steps: [FINAL_STATUS, ...logsOf("left", "right"), events("Created", "Started", "Killing", "Failed")],
  },
  "init-fails": {
    rule: "a failed init container fails a Never pod, and nothing after it starts",
    needs: [],
    spec: {
      initContainers: [shell("passes", "true"), shell("fails", "echo broken >&2; exit 3"), shell("later", "true")],
      containers: [shell("app", "true")],
    },
    steps: [FINAL_STATUS, ...logsOf("fails", "later", "app"), events("Started")],
  },
  "failure-first": {
    rule: "a container that succeeds later hides no failure, whichever is declared first",
    needs: [],
    spec: {
      containers: [
        shell("a-fails", [mark("a"), "exit 1"]),
        shell("b-succeeds", [until(marked("a")), until(marked("c")), "sleep 2", "echo undisturbed"]),
        shell("c-fails", [mark("c"), "exit 255"]),
      ],
    },
    steps: [FINAL_STATUS, ...logsOf("b-succeeds")],
  },
  "failure-last": {
    rule: "a container that succeeds first does not end the pod, and each keeps its own exit code",
    needs: [],
    spec: {
      containers: [
        shell("z-succeeds", mark("z")),
        shell("m-fails", [until(marked("a")), until(marked("z")), "sleep 1", "exit 137"]),
        shell("a-succeeds", mark("a")),
      ],
    },
    steps: [FINAL_STATUS],
  },
  "start-error": {
    rule: "a command that cannot be executed is a StartError, unlike a shell's 127, and holds no other container",
    needs: [],
    spec: {
      containers: [
        { name: "absent", image: IMAGE, command: ["no-such-command"] },
        { name: "not-executable", image: IMAGE, command: ["/etc/passwd"] },
        shell("from-shell", "exit 127"),
      ],
    },
    steps: [FINAL_STATUS, { see: "events", reasons: ["Started", "Failed"], withoutMessages: true }],
  },
};
