import { FINAL_STATUS, mark, marked, secret, shell, toTheEnd, until } from "./phrases.ts";
import type { Scenarios } from "./scenario.ts";

const processField = (name: string): string => `grep '^${name}:' /proc/self/status`;
const PRINT_IDS = "id -u; id -g; id -G | tr ' ' '\\n' | sort -nu | xargs";
const GUARANTEED = { limits: { cpu: "500m", memory: "64Mi" } };

export const isolation: Scenarios = {
  users: {
    rule: "containers run as the given user and groups, and volumes belong to the fsGroup",
    needs: ["runAsUser", "fsGroup", "volumeMounts"],
    secrets: [secret("keys", { key: "s3cret" })],
    ...toTheEnd({
      securityContext: { runAsUser: 1234, runAsGroup: 2345, fsGroup: 3456, supplementalGroups: [4567] },
      volumes: [
        { name: "work", emptyDir: {} },
        { name: "secret", secret: { secretName: "keys", defaultMode: 0o400 } },
      ],
      containers: [
        shell(
          "pod-user",
          [
            PRINT_IDS,
            "umask 022; : >/work/file",
            "stat -Lc '%n %a %g' /work /work/file /secret/key",
            "wc -c </secret/key",
          ],
          {
            volumeMounts: [
              { name: "work", mountPath: "/work" },
              { name: "secret", mountPath: "/secret" },
            ],
          },
        ),
        shell("own-user", PRINT_IDS, { securityContext: { runAsUser: 4321, runAsNonRoot: true } }),
      ],
    }),
  },
  "not-root": {
    rule: "runAsNonRoot holds a container whose image would run as root",
    needs: ["images", "runAsUser"],
    spec: { containers: [shell("app", "true", { securityContext: { runAsNonRoot: true } })] },
    steps: [{ see: "status", when: { containers: { app: { state: "CreateContainerConfigError" } } } }],
  },
  hardened: {
    rule: "a hardened container has no capabilities, cannot gain privileges and cannot write to its root",
    needs: ["dropCapabilities", "noPrivilegeEscalation", "readOnlyRootFilesystem"],
    ...toTheEnd({
      containers: [
        shell(
          "app",
          [processField("CapEff"), processField("NoNewPrivs"), "(: >/written) 2>/dev/null || echo read-only"],
          {
            securityContext: {
              capabilities: { drop: ["ALL"] },
              allowPrivilegeEscalation: false,
              readOnlyRootFilesystem: true,
            },
          },
        ),
      ],
    }),
  },
  "memory-limit": {
    rule: "a container that passes its memory limit is OOMKilled, and limits everywhere make a pod Guaranteed",
    needs: ["memoryLimit"],
    spec: {
      containers: [
        // The pause lets a runtime begin to watch for the kill.
        shell("app", ["sleep 2", "exec dd if=/dev/zero of=/dev/null bs=400M count=1"], { resources: GUARANTEED }),
      ],
    },
    steps: [FINAL_STATUS],
  },
  "memory-volume": {
    rule: "a memory-backed emptyDir is a tmpfs",
    needs: ["volumeMounts", "memoryVolumes"],
    ...toTheEnd({
      volumes: [{ name: "fast", emptyDir: { medium: "Memory" } }],
      containers: [
        shell("app", "echo kept >/fast/file; cat /fast/file; stat -fc %T /fast", {
          volumeMounts: [{ name: "fast", mountPath: "/fast" }],
        }),
      ],
    }),
  },
  "host-names": {
    rule: "a pod has its own host name and host aliases",
    needs: ["hostname", "hostAliases"],
    ...toTheEnd({
      hostname: "chosen",
      hostAliases: [{ ip: "192.0.2.7", hostnames: ["one.example", "two.example"] }],
      containers: [
        shell("app", [
          'uname -n; echo "$HOSTNAME"',
          `awk '$1 == "192.0.2.7" { for (i = 2; i <= NF; i++) print $i }' /etc/hosts | sort`,
        ]),
      ],
    }),
  },
  "dns-config": {
    rule: "dnsConfig becomes the pod's resolv.conf",
    needs: ["dnsConfig"],
    ...toTheEnd({
      dnsPolicy: "None",
      dnsConfig: {
        nameservers: ["192.0.2.53"],
        searches: ["a.example", "b.example"],
        options: [{ name: "ndots", value: "2" }],
      },
      containers: [shell("app", "grep '^[a-z]' /etc/resolv.conf | sort")],
    }),
  },
  "shared-processes": {
    rule: "with shareProcessNamespace one container can signal another, and neither is PID 1",
    needs: ["shareProcessNamespace"],
    spec: {
      shareProcessNamespace: true,
      containers: [
        shell("target", ['echo $$$$ >"$SHARED/pid"', mark("target"), "exec sleep 900"]),
        shell("sender", [until(marked("target")), 'kill $(cat "$SHARED/pid")']),
      ],
    },
    steps: [FINAL_STATUS],
  },
};
