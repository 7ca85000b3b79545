// Unit tests check podferry against these cases, and manifest.test.ts checks the cases against a real API server.
import { parse } from "yaml";

const C = "spec.containers[0]";
const V = "spec.volumes[0]";
const exec = "exec: {command: [x]}";
const stoppedBy = (signal: string, os = "linux") =>
  `{spec: {os: {name: ${os}}}, container: {lifecycle: {stopSignal: '${signal}'}}}`;

/** The faulty field, and YAML to merge into a valid pod's first container, first volume, spec or metadata. */
export const INVALID_PODS: readonly (readonly [string, string])[] = [
  ["metadata.name", "metadata: {name: Upper}"],
  ["metadata.name", "metadata: {name: ../x}"],
  ["metadata.labels.a", "metadata: {labels: {a: 'two words'}}"],
  ["metadata.labels.a", "metadata: {labels: {a: 1}}"],
  ['metadata.annotations["a/b/c"]', "metadata: {annotations: {a/b/c: x}}"],
  ["spec.containers", "spec: {containers: []}"],
  ["spec.containers", "spec: {containers: {name: a}}"],
  ["spec.containers[1].name", "spec: {containers: [{name: a, image: i}, {name: a, image: i}]}"],
  [`${C}.name`, "spec: {initContainers: [{name: app, image: i}]}"],
  ["spec.initContainers[0].readinessProbe", `spec: {initContainers: [{name: i, image: i, readinessProbe: {${exec}}}]}`],
  [
    "spec.initContainers[0].lifecycle",
    `spec: {initContainers: [{name: i, image: i, lifecycle: {preStop: {${exec}}}}]}`,
  ],
  ["spec.restartPolicy", "spec: {restartPolicy: never}"],
  ["spec.activeDeadlineSeconds", "spec: {activeDeadlineSeconds: 0}"],
  ["spec.terminationGracePeriodSeconds", "spec: {terminationGracePeriodSeconds: '5'}"],
  ["spec.terminationGracePeriodSeconds", "spec: {terminationGracePeriodSeconds: 1.5}"],
  ["spec.hostname", "spec: {hostname: a.b}"],
  ["spec.hostAliases[0].ip", "spec: {hostAliases: [{ip: x, hostnames: [a]}]}"],
  ["spec.hostAliases[0].hostnames[0]", 'spec: {hostAliases: [{ip: 10.0.0.1, hostnames: ["a\\nb"]}]}'],
  ["spec.dnsConfig.nameservers", "spec: {dnsPolicy: None}"],
  ["spec.dnsConfig.searches[0]", "spec: {dnsConfig: {searches: ['a b']}}"],
  ["spec.shareProcessNamespace", "spec: {shareProcessNamespace: true, hostPID: true}"],
  ["spec.readinessGates[0].conditionType", "spec: {readinessGates: [{}]}"],
  ["spec.securityContext.fsGroup", "spec: {securityContext: {fsGroup: -1}}"],
  ["spec.securityContext.sysctls[0].name", "spec: {securityContext: {sysctls: [{name: 'a b', value: '1'}]}}"],
  ["spec.volumes[1].name", "spec: {volumes: [{name: v}, {name: v}]}"],
  [`${C}.name`, "container: {name: a_b}"],
  [`${C}.name`, "container: {name: null}"],
  [`${C}.image`, "container: {image: ''}"],
  [`${C}.lifecycle.stopSignal`, "container: {lifecycle: {stopSignal: SIGINT}}"],
  [`${C}.lifecycle.stopSignal`, stoppedBy("INT")],
  [`${C}.lifecycle.stopSignal`, stoppedBy("SIGRTMIN+16")],
  [`${C}.lifecycle.stopSignal`, stoppedBy("SIGRTMAX-15")],
  [`${C}.lifecycle.stopSignal`, stoppedBy("SIGINT", "windows")],
  [`${C}.image`, "container: {image: ' x'}"],
  [`${C}.comand`, "container: {comand: [x]}"],
  [`${C}.constructor`, "container: {constructor: x}"],
  [`${C}.command`, "container: {command: echo hi}"],
  [`${C}.args[0]`, "container: {args: [5]}"],
  [`${C}.imagePullPolicy`, "container: {imagePullPolicy: Sometimes}"],
  [`${C}.terminationMessagePolicy`, "container: {terminationMessagePolicy: Logs}"],
  [`${C}.restartPolicyRules`, "container: {restartPolicyRules: [{action: Restart, exitCodes: {operator: In}}]}"],
  [
    `${C}.restartPolicyRules[0].exitCodes.operator`,
    "container: {restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: Is}}]}",
  ],
  [
    `${C}.restartPolicyRules[0].exitCodes`,
    "container: {restartPolicy: Never, restartPolicyRules: [{action: Restart}]}",
  ],
  [`${C}.ports[0].containerPort`, "container: {ports: [{containerPort: 70000}]}"],
  [`${C}.ports[0].containerPort`, "container: {ports: [{name: web}]}"],
  [`${C}.ports[1].name`, "container: {ports: [{name: a, containerPort: 1}, {name: a, containerPort: 2}]}"],
  [`${C}.ports[1].hostPort`, "container: {ports: [{containerPort: 1, hostPort: 9}, {containerPort: 2, hostPort: 9}]}"],
  [`${C}.env[0].name`, "container: {env: [{name: a=b}]}"],
  [`${C}.env[0].value`, "container: {env: [{name: a, value: true}]}"],
  [`${C}.env[0].valueFrom`, "container: {env: [{name: a, valueFrom: {}}]}"],
  [
    `${C}.env[0].valueFrom`,
    "container: {env: [{name: a, value: b, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}",
  ],
  [
    `${C}.env[0].valueFrom.fieldRef.fieldPath`,
    "container: {env: [{name: a, valueFrom: {fieldRef: {fieldPath: metadata.labels}}}]}",
  ],
  [`${C}.env[0].valueFrom.secretKeyRef.key`, "container: {env: [{name: a, valueFrom: {secretKeyRef: {name: s}}}]}"],
  [
    `${C}.env[0].valueFrom.resourceFieldRef.divisor`,
    "container: {env: [{name: a, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1Mi}}}]}",
  ],
  [`${C}.envFrom[0]`, "container: {envFrom: [{configMapRef: {name: a}, secretRef: {name: a}}]}"],
  [`${C}.resources.limits.memory`, "container: {resources: {limits: {memory: 1GB}}}"],
  [`${C}.resources.limits.cpu`, "container: {resources: {limits: {cpu: -1}}}"],
  [`${C}.resources.limits.gpu`, "container: {resources: {limits: {gpu: 1}}}"],
  [`${C}.resources.requests.cpu`, "container: {resources: {limits: {cpu: 500m}, requests: {cpu: 1}}}"],
  [`${C}.resources.requests["nvidia.com/gpu"]`, "container: {resources: {requests: {nvidia.com/gpu: 1}}}"],
  [`${C}.resources.limits["nvidia.com/gpu"]`, "container: {resources: {limits: {nvidia.com/gpu: 0.5}}}"],
  [`${C}.livenessProbe`, "container: {livenessProbe: {periodSeconds: 1}}"],
  [`${C}.livenessProbe`, `container: {livenessProbe: {${exec}, tcpSocket: {port: 1}}}`],
  [`${C}.livenessProbe.successThreshold`, `container: {livenessProbe: {${exec}, successThreshold: 2}}`],
  [`${C}.startupProbe.periodSeconds`, `container: {startupProbe: {${exec}, periodSeconds: -1}}`],
  [`${C}.startupProbe.exec.command`, "container: {startupProbe: {exec: {command: []}}}"],
  [`${C}.startupProbe.httpGet.port`, "container: {startupProbe: {httpGet: {port: '80'}}}"],
  [`${C}.startupProbe.grpc.port`, "container: {startupProbe: {grpc: {}}}"],
  [
    `${C}.startupProbe.httpGet.httpHeaders[0].name`,
    "container: {startupProbe: {httpGet: {port: 80, httpHeaders: [{name: 'a b', value: c}]}}}",
  ],
  [
    `${C}.readinessProbe.terminationGracePeriodSeconds`,
    `container: {readinessProbe: {${exec}, terminationGracePeriodSeconds: 1}}`,
  ],
  [`${C}.lifecycle.preStop.sleep.seconds`, "container: {lifecycle: {preStop: {sleep: {seconds: 31}}}}"],
  [`${C}.securityContext.runAsUser`, "container: {securityContext: {runAsUser: -1}}"],
  [`${C}.securityContext.privileged`, "container: {securityContext: {privileged: 'true'}}"],
  [
    `${C}.securityContext.allowPrivilegeEscalation`,
    "container: {securityContext: {privileged: true, allowPrivilegeEscalation: false}}",
  ],
  [`${C}.volumeMounts[0].name`, "container: {volumeMounts: [{name: other, mountPath: /a}]}"],
  [`${C}.volumeMounts[0].mountPath`, "container: {volumeMounts: [{name: v}]}"],
  [`${C}.volumeMounts[1].mountPath`, "container: {volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /a}]}"],
  [`${C}.volumeMounts[0].subPath`, "container: {volumeMounts: [{name: v, mountPath: /a, subPath: a/../..}]}"],
  [`${C}.volumeMounts[0].subPathExpr`, "container: {volumeMounts: [{name: v, mountPath: /a, subPathExpr: /x}]}"],
  [V, "volume: {emptyDir: {}, secret: {secretName: s}}"],
  [`${V}.name`, "volume: {name: ../v}"],
  [`${V}.secret.secretName`, "volume: {secret: {}}"],
  [`${V}.configMap.defaultMode`, "volume: {configMap: {name: c, defaultMode: 644}}"],
  [`${V}.configMap.items[0].path`, "volume: {configMap: {name: c, items: [{key: k, path: ..data}]}}"],
  [
    `${V}.downwardAPI.items[0].fieldRef.fieldPath`,
    "volume: {downwardAPI: {items: [{path: p, fieldRef: {fieldPath: status.podIP}}]}}",
  ],
  [`${V}.hostPath.path`, "volume: {hostPath: {path: /a/../b}}"],
  [
    `${V}.projected.sources[1].secret.items[0].path`,
    "volume: {projected: {sources: [{configMap: {name: c, items: [{key: k, path: p}]}}, {secret: {name: s, items: [{key: k, path: p}]}}]}}",
  ],
];

export const VALID_PODS: readonly string[] = [
  "container: {command: [], args: [a, ''], env: [{name: '1 odd.name'}, {name: a, value: ''}], workingDir: null}",
  "container: {image: 'reg:5000/a', resources: {limits: {cpu: 2, memory: 1Gi, nvidia.com/gpu: 1}, requests: {cpu: 100m}}}",
  "container: {image: 'a:latest', restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}",
  `container: {image: 'a@sha256:${"0".repeat(64)}', lifecycle: {preStop: {sleep: {seconds: 0}}, postStart: {httpGet: {port: web}}}}`,
  "container: {startupProbe: {grpc: {port: 1}, periodSeconds: 0}, readinessProbe: {httpGet: {port: 80}, successThreshold: 3}}",
  "container: {env: [{name: a, valueFrom: {fieldRef: {fieldPath: \"metadata.annotations['A.b/c']\"}}}]}",
  "container: {env: [{name: a, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}]}",
  "container: {volumeMounts: [{name: v, mountPath: relative, subPath: ..a/b}]}",
  "{spec: {hostNetwork: true, terminationGracePeriodSeconds: 0}, container: {ports: [{containerPort: 80}]}}",
  `spec: {initContainers: [{name: s, image: i, restartPolicy: Always, startupProbe: {${exec}}}], restartPolicy: ''}`,
  "spec: {dnsPolicy: None, dnsConfig: {nameservers: ['::1'], searches: [a.b., _x.b, .]}, terminationGracePeriodSeconds: -5}",
  "volume: {secret: {secretName: s, defaultMode: 0, items: [{key: k, path: a/b, mode: 256}]}}",
  "volume: {projected: {sources: [{serviceAccountToken: {path: t}}, {downwardAPI: {items: [{path: l, fieldRef: {fieldPath: metadata.labels}}]}}]}}",
  "volume: {hostPath: {path: /a}}",
  ...["SIGINT", "SIGRTMIN+15", "SIGRTMAX-14"].map((signal) => stoppedBy(signal)),
];

export function podWith(changes: string, name = "pod") {
  const { metadata, spec, container, volume } = parse(changes);
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, ...metadata },
    spec: {
      automountServiceAccountToken: false,
      containers: [{ name: "app", image: "busybox:1.36", ...container }],
      volumes: [{ name: "v", ...volume }],
      ...spec,
    },
  };
}

/** YAML where parsers disagree, and the value that kubectl gives it. */
export const YAML_CASES: readonly (readonly [string, unknown])[] = [
  ["[0644, 0o17, 0x1F, 0b11, -010, 089, 1_000, +5, 1e3, .5, 1.]", [420, 15, 31, 3, -8, 89, 1000, 5, 1000, 0.5, 1]],
  ["[y, Yes, ON, n, no, Off, True, ~, Null]", [true, true, true, false, false, false, true, null, null]],
  [
    "[1:30, 2024-01-02, 1.2.3, yEs, '0644', \"no\", 0x, 1Gi, _1]",
    ["1:30", "2024-01-02", "1.2.3", "yEs", "0644", "no", "0x", "1Gi", "_1"],
  ],
  ["[!!str 1, !!int '2', !!binary aGk=, !other 3]", ["1", 2, "hi", "3"]],
  ["{1: a, yes: b}", { 1: "a", true: "b" }],
  ["{a: 1, a: 2}", { a: 2 }],
  [
    "[&a {p: 1, q: 1}, {<<: *a, q: 2}, {q: 2, <<: *a}]",
    [
      { p: 1, q: 1 },
      { p: 1, q: 2 },
      { p: 1, q: 1 },
    ],
  ],
  ["[&a {p: 1}, &b {p: 2, q: 2}, {<<: [*a, *b]}]", [{ p: 1 }, { p: 2, q: 2 }, { p: 1, q: 2 }]],
  [
    '\n  a:\n    b: [\n    "x",\n  z, {k: 1,\nl: 2}\n  ]\n    c: [p,\n    q]',
    { a: { b: ["x", "z", { k: 1, l: 2 }], c: ["p", "q"] } },
  ],
  [
    '\n  a:\n    - "one\n    two"\n    - \'three\n\nfour\'\n    - ["five\n  six"]',
    { a: ["one two", "three\nfour", ["five six"]] },
  ],
  ['|\n  [not\n  "flow\n', '[not\n"flow\n'],
  ['"\\u00e9\\x41"', "éA"],
];
