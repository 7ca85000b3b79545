import { fromCase, shell, toTheEnd } from "./phrases.ts";
import type { Scenarios } from "./scenario.ts";

const describe = (paths: string): string => `stat -c '%n %a %F' ${paths}`;

export const imageFiles: Scenarios = {
  "image-layers": {
    rule: "layers give their files with modes and links, less what a later layer removed",
    needs: ["images"],
    ...toTheEnd({
      containers: [
        { name: "image-tmp-hidden", ...fromCase("image-tmp-hidden"), command: ["cat", "/tmp/a", "/var/tmp/b"] },
        shell(
          "modes",
          [describe("/modes/* /modes/directory-555/*"), "cat /modes/file-0 /names/*", "stat -c %Y /modes/file-755"],
          fromCase("modes"),
        ),
        shell(
          "links",
          [
            "cd /links",
            "[ hard -ef original ] && stat -c '%h names' hard",
            "for link in relative absolute dangling upward; do readlink $link; done",
            "cat hard relative absolute upward",
          ],
          fromCase("modes"),
        ),
        shell(
          "whiteouts",
          ["find /w -type d | sort", "grep -r . /w | sort", "find /w -name '.wh.*' -o -type c"],
          fromCase("whiteouts"),
        ),
        shell(
          "changed",
          [
            "rm -r /w/opaque && mkdir /w/opaque && ls -A /w/opaque",
            "mv /w/again /w/moved && cat /w/moved/new",
            "echo more >>/w/kept && cat /w/kept",
          ],
          fromCase("whiteouts"),
        ),
      ],
    }),
  },
  "image-omitted-parents": {
    rule: "a directory that a layer omits keeps its mode from a lower layer, or is made with mode 755",
    needs: ["images"],
    ...toTheEnd({
      containers: [
        shell(
          "no-parents",
          [describe("/tmp /closed /new /new/deep"), "cat /tmp/a /closed/b /new/deep/c"],
          fromCase("no-parents"),
        ),
      ],
    }),
  },
  "image-linked-parent": {
    rule: "a layer's file follows a symbolic link of its own layer, but hides one of a lower layer with a directory",
    needs: ["images"],
    ...toTheEnd({
      containers: [shell("app", [describe("/sbin"), "find /sbin /usr/sbin | sort"], fromCase("linked-parent"))],
    }),
  },
  "image-lower-hard-link": {
    rule: "an image with a hard link to a lower layer's file cannot be pulled",
    needs: ["images"],
    spec: { containers: [shell("app", "cat /links/hard", fromCase("lower-hard-link"))] },
    steps: [{ see: "status", when: { containers: { app: { state: "ImagePullBackOff" } } } }],
  },
  "image-volumes": {
    rule: "a VOLUME starts with the image's files and can be written on a read-only root, unless the pod mounts over it",
    needs: ["images", "readOnlyRootFilesystem", "volumeMounts"],
    ...toTheEnd({
      volumes: [{ name: "empty", emptyDir: {} }],
      containers: [
        shell("image-volume-readonly", "touch /data/x && echo written", {
          ...fromCase("image-volume-readonly"),
          securityContext: { readOnlyRootFilesystem: true },
        }),
        shell(
          "content",
          [
            describe("/data /data/* /data/inner/* /absent"),
            "echo more >>/data/seed && cat /data/inner/link",
            "touch /absent/x && echo written",
          ],
          { ...fromCase("volume-content"), securityContext: { readOnlyRootFilesystem: true } },
        ),
        shell("mounted-over", "find /data", {
          ...fromCase("volume-content"),
          volumeMounts: [{ name: "empty", mountPath: "/data" }],
        }),
      ],
    }),
  },
};
