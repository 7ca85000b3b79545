/** Only `image-owners` looks at who owns a file or is denied one: a backend with a single real id passes the others. */
import type { Container } from "@podferry/core";
import { fromCase, fromRegistry, shell, toTheEnd } from "./phrases.ts";
import type { Scenarios } from "./scenario.ts";

const WHO_AM_I = `echo "uid=$(id -u) gid=$(id -g) groups=$(id -G | tr ' ' '\\n' | sort -nu | xargs) HOME=$HOME"`;

const userOf = (image: string): Container => shell(image, WHO_AM_I, fromCase(image));

function runAs(name: string, image: string, securityContext: Container["securityContext"]): Container {
  return shell(name, WHO_AM_I, { ...fromCase(image), securityContext });
}

const attempt = (command: string): string =>
  `if (${command}) >/dev/null 2>&1; then echo 'may ${command}'; else echo 'may not ${command}'; fi`;

export const imageUsers: Scenarios = {
  "image-users": {
    rule: "the image's USER, a name or a number, gives the ids, the groups and HOME",
    needs: ["images", "runAsUser"],
    ...toTheEnd({
      containers: [
        shell("image-user-home", [WHO_AM_I, "cat ~/.toolrc"], fromCase("image-user-home")),
        userOf("user-none"),
        userOf("user-number"),
        userOf("user-unlisted-number"),
        userOf("user-own-home"),
      ],
    }),
  },
  "image-user-group": {
    // A kubelet hands its runtime only the user's half.
    rule: "the group in a USER of the form user:group is ignored",
    needs: ["images", "runAsUser"],
    ...toTheEnd({ containers: ["user-name-group", "user-ids", "user-unlisted-ids"].map(userOf) }),
  },
  "image-run-as": {
    rule: "runAsUser replaces the image's USER, and root can give a directory away and become another user",
    needs: ["images", "runAsUser"],
    ...toTheEnd({
      containers: [
        runAs("listed", "image-user-home", { runAsUser: 1001 }),
        runAs("unlisted", "image-user-home", { runAsUser: 4242 }),
        runAs("root", "image-user-home", { runAsUser: 0 }),
        shell(
          "root-entrypoint",
          'id -u; mkdir /data && chown 65534 /data && su -s /bin/sh nobody -c "id -u"',
          fromRegistry("busybox:1.36"),
        ),
      ],
    }),
  },
  "image-run-as-group": {
    rule: "under runAsGroup a user keeps the other groups that the image's /etc/group gives it",
    needs: ["images", "runAsUser"],
    ...toTheEnd({
      containers: [
        runAs("with-group", "user-none", { runAsUser: 1000, runAsGroup: 50 }),
        runAs("group-alone", "image-user-home", { runAsGroup: 50 }),
      ],
    }),
  },
  "image-user-unknown": {
    rule: "a container whose USER is not in the image's /etc/passwd is not created",
    needs: ["images", "runAsUser"],
    spec: { containers: [shell("app", "true", fromCase("user-unknown-name"))] },
    steps: [{ see: "status", when: { containers: { app: { state: "CreateContainerError" } } } }],
  },
  "image-owners": {
    rule: "files have the image's owners, chown lasts, and a user is denied what is not theirs",
    // No field here asks for fsGroup. A backend declares it only where ids are real.
    needs: ["images", "runAsUser", "fsGroup"],
    ...toTheEnd({
      containers: [
        shell(
          "root",
          [
            "stat -c '%n %a %u:%g' /owned /owned/* /data /data/seed",
            ": >/given; chown 1001:50 /given; stat -c '%n %u:%g' /given",
            "su app -c ': >/tmp/made'; stat -c '%n %u:%g' /tmp/made",
          ],
          fromCase("owners"),
        ),
        shell(
          "app",
          [
            "cat /owned/by-app",
            "cat /owned/by-video",
            "cat /owned/by-root",
            "cat /owned/private/note",
            "touch /data/new",
            "touch /etc/new",
            "chown 0 /owned/by-app",
          ].map(attempt),
          { ...fromCase("owners"), securityContext: { runAsUser: 1000 } },
        ),
      ],
    }),
  },
};
