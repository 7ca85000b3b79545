import type { VolumeMount } from "@podferry/core";
import { configMap, events, FINAL_STATUS, logsOf, secret, shell, toTheEnd, until } from "./phrases.ts";
import type { Scenarios } from "./scenario.ts";

const mounts = (...names: string[]): VolumeMount[] => names.map((name) => ({ name, mountPath: `/data/${name}` }));
const show = (...paths: string[]): string =>
  `for f in ${paths.join(" ")}; do echo "$f $(stat -Lc %a $f) [$(cat $f)]"; done`;
const tryWriting = (...paths: string[]): string =>
  `for f in ${paths.join(" ")}; do if (: >>$f) 2>/dev/null; then echo "$f writable"; else echo "$f read-only"; fi; done`;
const NOTE = { path: "note", fieldRef: { fieldPath: "metadata.annotations['note']" } };

export const volumes: Scenarios = {
  "volume-kinds": {
    rule: "ConfigMap, Secret, downward API and projected volumes have the kubelet's files, modes and links",
    needs: ["volumeMounts"],
    metadata: { labels: { b: "2", a: "1" }, annotations: { note: 'say "hi"' } },
    configMaps: [
      { ...configMap("map", { one: "1", two: "2", script: "#!/bin/sh\necho ran\n" }), binaryData: { raw: "AP8KgA==" } },
    ],
    secrets: [secret("keys", { key: "s3cret" })],
    ...toTheEnd({
      volumes: [
        { name: "map", configMap: { name: "map" } },
        {
          name: "items",
          configMap: {
            name: "map",
            defaultMode: 0o440,
            items: [
              { key: "one", path: "deep/er/one" },
              { key: "script", path: "script", mode: 0o755 },
            ],
          },
        },
        { name: "secret", secret: { secretName: "keys", defaultMode: 0o400 } },
        { name: "optional", configMap: { name: "absent", optional: true } },
        { name: "pod", downwardAPI: { items: [NOTE, { path: "labels", fieldRef: { fieldPath: "metadata.labels" } }] } },
        {
          name: "all",
          projected: {
            sources: [
              { configMap: { name: "map", items: [{ key: "two", path: "two" }] } },
              { secret: { name: "keys" } },
              { downwardAPI: { items: [NOTE] } },
            ],
          },
        },
        { name: "unmounted", configMap: { name: "map" } },
      ],
      containers: [
        shell(
          "app",
          [
            "cd /data",
            'for d in map items secret optional pod all; do echo "$d:" $(LC_ALL=C ls $d); done',
            show(
              "map/one",
              "items/deep/er/one",
              "secret/key",
              "pod/note",
              "pod/labels",
              "all/two",
              "all/key",
              "all/note",
            ),
            "base64 map/raw; items/script; readlink map/one",
            tryWriting("map/one", "map/new", "secret/new", "pod/new", "all/new"),
          ],
          { volumeMounts: mounts("map", "items", "secret", "optional", "pod", "all") },
        ),
      ],
    }),
  },
  "volume-mounts": {
    rule: "an emptyDir is shared, and mounts honour subPath, subPathExpr, readOnly and nesting",
    needs: ["volumeMounts"],
    configMaps: [configMap("map", { one: "1", two: "2" })],
    spec: {
      volumes: [
        { name: "work", emptyDir: {} },
        { name: "inner", emptyDir: {} },
        { name: "map", configMap: { name: "map" } },
      ],
      initContainers: [
        shell(
          "writer",
          "cd /data/work; umask 022; stat -c %a .; mkdir part; echo top >file; echo low >part/file; echo in >inner/file",
          {
            volumeMounts: [{ name: "inner", mountPath: "/data/work/inner" }, ...mounts("work")],
          },
        ),
      ],
      containers: [
        shell(
          "reader",
          [
            show("/whole/file", "/part/file", "/expr/file", "/etc/conformance/one.conf", "/inner/file"),
            tryWriting("/whole/file", "/part/file", "/made/file", "/etc/conformance/one.conf"),
            "LC_ALL=C ls /whole/inner /whole/made",
          ],
          {
            env: [{ name: "PART", value: "part" }],
            volumeMounts: [
              { name: "work", mountPath: "/whole", readOnly: true },
              { name: "work", mountPath: "/part", subPath: "part" },
              { name: "work", mountPath: "/expr", subPathExpr: "$(PART)" },
              { name: "work", mountPath: "/made", subPath: "made" },
              { name: "inner", mountPath: "/inner" },
              { name: "map", mountPath: "/etc/conformance/one.conf", subPath: "one" },
            ],
          },
        ),
      ],
    },
    steps: [FINAL_STATUS, ...logsOf("writer", "reader")],
  },
  "volume-appears": {
    rule: "a missing ConfigMap volume holds the whole pod, until it appears",
    needs: ["volumeMounts", "podUpdates"],
    spec: {
      volumes: [{ name: "late", configMap: { name: "late" } }],
      containers: [shell("other", "true"), shell("app", show("/data/late/key"), { volumeMounts: mounts("late") })],
    },
    steps: [
      { see: "status", when: { event: "FailedMount" } },
      events("FailedMount"),
      { do: "update", change: { configMaps: [configMap("late", { key: "here" })] } },
      FINAL_STATUS,
      ...logsOf("app"),
    ],
  },
  "live-volumes": {
    rule: "volumes follow their ConfigMap and Secret, all keys at once, while a subPath mount stays as it was",
    needs: ["volumeMounts", "liveVolumes", "podUpdates", "liveLogs"],
    configMaps: [configMap("map", { kept: "old", dropped: "old" })],
    secrets: [secret("keys", { key: "old" })],
    spec: {
      volumes: [
        { name: "map", configMap: { name: "map" } },
        { name: "secret", secret: { secretName: "keys" } },
      ],
      containers: [
        shell(
          "app",
          [
            "cd /data; echo watching",
            until("grep -q new map/kept && grep -q new secret/key"),
            "LC_ALL=C ls map/..data/",
            until("[ -e map/added ] && [ ! -L map/dropped ]"),
            show("map/kept", "map/added", "secret/key", "/pinned"),
          ],
          { volumeMounts: [...mounts("map", "secret"), { name: "map", mountPath: "/pinned", subPath: "kept" }] },
        ),
      ],
    },
    steps: [
      { do: "wait", until: "ready" },
      { see: "logs", of: "app", upTo: "watching" },
      {
        do: "update",
        change: {
          configMaps: [configMap("map", { kept: "new", added: "new" })],
          secrets: [secret("keys", { key: "new" })],
        },
      },
      FINAL_STATUS,
      ...logsOf("app"),
    ],
  },
  "volume-size-limit": {
    rule: "an emptyDir that outgrows its sizeLimit evicts the pod, whatever its restart policy",
    needs: ["volumeMounts", "volumeSizeLimits", "restarts"],
    spec: {
      restartPolicy: "Always",
      volumes: [{ name: "small", emptyDir: { sizeLimit: "1024Ki" } }],
      containers: [
        shell(
          "app",
          ["mkdir -m 700 /data/small/own", "head -c 3000000 /dev/urandom >/data/small/own/file", "sleep 900"],
          {
            volumeMounts: mounts("small"),
          },
        ),
      ],
    },
    // A kubelet removes an evicted pod's containers at once, at times before it has read how they ended.
    steps: [{ see: "status", when: "ended", phaseOnly: true }, events("Evicted", "Killing")],
  },
};
