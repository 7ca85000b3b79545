import { podOf } from "@podferry/testkit";
import { expect, test } from "vitest";
import { DEFAULT_SETTINGS } from "../../contracts/settings.ts";
import { admit } from "./admit.ts";
import { FEATURES, withEngineFeatures } from "./features.ts";

const everything = { supports: Object.keys(FEATURES), podIp: "own" };
const bare = withEngineFeatures({ supports: [], podIp: "host" });
const app = (rest) => ({ containers: [{ name: "app", ...rest }] });
const mounting = (volume) => ({
  ...app({ volumeMounts: [{ name: volume.name ?? "v", mountPath: "/v" }] }),
  volumes: [{ name: "v", ...volume }],
});
const fields = (findings) => findings.map(({ field }) => field);
const allowing = (security) => ({ ...DEFAULT_SETTINGS, security: { ...DEFAULT_SETTINGS.security, ...security } });

test.each([
  [app({ securityContext: { privileged: true } }), "spec.containers[0].securityContext.privileged"],
  [
    app({ securityContext: { capabilities: { add: ["SYS_ADMIN"] } } }),
    "spec.containers[0].securityContext.capabilities.add",
  ],
  [app({ livenessProbe: { tcpSocket: { host: "db", port: 1 } } }), "spec.containers[0].livenessProbe.tcpSocket.host"],
  [
    app({ lifecycle: { preStop: { httpGet: { host: "localhost", port: 1 } } } }),
    "spec.containers[0].lifecycle.preStop.httpGet.host",
  ],
  [{ hostPID: true }, "spec.hostPID"],
  [mounting({ hostPath: { path: "/etc" } }), "spec.volumes[0].hostPath"],
  [mounting({ persistentVolumeClaim: { claimName: "data" } }), "spec.volumes[0].persistentVolumeClaim"],
  [mounting({ nfs: { server: "s", path: "/" } }), "spec.volumes[0].nfs"],
  [app({ resources: { limits: { "example.org/fpga": "1" } } }), "spec.containers[0].resources.limits.example.org/fpga"],
  [{ containers: ["../up"] }, "spec.containers[0].name"],
  [{ initContainers: ["app"] }, "spec.containers[0].name"],
  [{ annotations: { "podferry.io/sidecar-policy": "lax" } }, "metadata.annotations[podferry.io/sidecar-policy]"],
])("on any backend, %j is refused by name", (spec, field) => {
  expect(fields(admit(podOf(spec), everything, DEFAULT_SETTINGS).refusals)).toEqual([field]);
});

test.each([
  ["/data/set", true],
  ["/data", true],
  ["/database", false],
  ["/data/../etc", false],
  ["data", false],
])("host path %s under /data: %s", (path, allowed) => {
  const { refusals } = admit(
    podOf(mounting({ hostPath: { path } })),
    everything,
    allowing({ allowedHostPaths: ["/data/"] }),
  );
  expect(refusals.length === 0).toBe(allowed);
});

test("a backend without mounts refuses the pod's own with its remedy, and only warns about the automatic token", () => {
  const capabilities = { ...bare, gaps: { volumeMounts: { why: "install bubblewrap" } } };
  expect(admit(podOf(mounting({ emptyDir: {} })), capabilities, DEFAULT_SETTINGS).refusals).toEqual([
    {
      field: "spec.containers[0].volumeMounts[0]",
      message: "this backend does not support volume mounts: install bubblewrap",
    },
  ]);
  const { refusals, warnings } = admit(
    podOf(mounting({ name: "kube-api-access-abcde", projected: {} })),
    capabilities,
    DEFAULT_SETTINGS,
  );
  expect([fields(refusals), fields(warnings)]).toEqual([[], ["spec.containers[0].image", "spec.volumes[0]"]]);
});

test("on the host's network, a host port is honoured only if it is the container's port", () => {
  const ports = [
    { containerPort: 80, hostPort: 80 },
    { containerPort: 81, hostPort: 8081 },
  ];
  expect(fields(admit(podOf(app({ ports })), bare, DEFAULT_SETTINGS).refusals)).toEqual([
    "spec.containers[0].ports[1].hostPort",
  ]);
});

test("an emptyDir's size limit is warned about only where the engine does not keep the volumes", () => {
  const pod = podOf(mounting({ emptyDir: { sizeLimit: "1Mi" } }));
  const own = { supports: ["images", "volumeMounts"], podIp: "own" };
  expect(fields(admit(pod, own, DEFAULT_SETTINGS).warnings)).toEqual(["spec.volumes[0].emptyDir.sizeLimit"]);
  expect(admit(pod, withEngineFeatures(own), DEFAULT_SETTINGS).warnings).toEqual([]);
});

test("a field that podferry does not know is named, wherever it is", () => {
  const pod = podOf({
    ...app({
      startupProbe: { httpGet: { port: 1, protocol: "HTTP2" } },
      livenessProbe: { grpc: { port: 1, mode: "TLS" } },
      resources: { requests: { cpu: "1" } },
    }),
    nodeSelector: { any: "key" },
    constructor: {},
  });
  expect(fields(admit(pod, everything, DEFAULT_SETTINGS).warnings).sort()).toEqual([
    "spec.constructor",
    "spec.containers[0].livenessProbe.grpc.mode",
    "spec.containers[0].startupProbe.httpGet.protocol",
  ]);
});
