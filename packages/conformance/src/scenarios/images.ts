import { events, FINAL_STATUS, idle, shell, startedAt, toTheEnd } from "./phrases.ts";
import { IMAGE, PORT, type Scenarios } from "./scenario.ts";

// Nothing listens on the pod's own port, so this pull fails without leaving the machine.
const UNREACHABLE = `127.0.0.1:${PORT}/absent:1`;

export const images: Scenarios = {
  "image-files": {
    rule: "containers have the image's files, and args alone replace its command",
    needs: ["images"],
    ...toTheEnd({
      containers: [
        { name: "args-only", image: IMAGE, args: ["echo", "from args"] },
        shell("files", "readlink /bin/sh; [ -e /etc/debian_version ] || echo 'not the host'"),
      ],
    }),
  },
  "image-missing": {
    rule: "an image that cannot be had keeps its container waiting with the reason, under Never too",
    needs: ["images"],
    spec: {
      containers: [
        shell("invalid", "true", { image: "Not/A::Name" }),
        shell("never-pull", "true", { image: `${UNREACHABLE}-never`, imagePullPolicy: "Never" }),
        shell("unreachable", "true", { image: UNREACHABLE }),
      ],
    },
    steps: [
      {
        see: "status",
        when: {
          containers: {
            invalid: { state: "InvalidImageName" },
            "never-pull": { state: "ErrImageNeverPull" },
            unreachable: { state: "ImagePullBackOff" },
          },
        },
      },
      { do: "delete" },
      FINAL_STATUS,
    ],
  },
  "image-change": {
    rule: "a changed image restarts that container and no other",
    needs: ["podUpdates", "restarts", "probes"],
    spec: {
      restartPolicy: "Always",
      containers: [shell("changed", idle("changed", "exit 5"), startedAt("changed")), shell("same", idle("same"))],
    },
    steps: [
      { do: "wait", until: "ready" },
      { do: "update", change: { imageOf: "changed" } },
      { see: "status", when: { containers: { changed: { restartCount: 1, ready: true } } } },
      events("Killing"),
    ],
  },
};
