import { expect, test } from "vitest";
import { describeProblem } from "./input-error.ts";
import { jobPod } from "./job/job-pod.ts";
import { readPodFiles } from "./pod-files.ts";

function read(...texts) {
  const files = readPodFiles(texts.map((text, index) => ({ name: `${index}.yaml`, bytes: Buffer.from(text) })));
  return { ...files, ...files.pods[0] };
}
const notes = (files) => files.notes.map(describeProblem);

const POD = `apiVersion: v1
kind: Pod
metadata: {name: p, namespace: team}
spec:
  containers:
    - name: a
      image: i
`;
const SPEC = "{restartPolicy: Never, containers: [{name: a, image: i}]}";
const configMap = (metadata, value) => `{apiVersion: v1, kind: ConfigMap, metadata: ${metadata}, data: {k: ${value}}}`;

test.each([
  [`${POD}      comand: [x]`, "0.yaml:8:7: spec.containers[0].comand: unknown field\n  fix: did you mean command?"],
  [
    `${POD}    - {name: a, image: i}`,
    '0.yaml:8:8: spec.containers[1].name: duplicate "a", also at spec.containers[0].name',
  ],
  [`${POD}    - name: b`, "0.yaml:8:7: spec.containers[1].image: is required"],
  [
    `${POD}      args: [no]`,
    "0.yaml:8:14: spec.containers[0].args[0]: expected a string, found a boolean\n  fix: put the",
  ],
  ["# nothing", "0.yaml:1: there is no pod here"],
  [configMap("{name: c}", "v"), "0.yaml:1: there is no pod here"],
  [`${POD}---\n${POD}`, "0.yaml:11:12: metadata.name: is also the name of the pod at 0.yaml:3:12"],
  [
    `${POD}---\n${POD.replace("p, namespace: team", "q")}`,
    "metadata.namespace: differs from that of the pod at 0.yaml:3",
  ],
  [
    `${POD}---\n{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {selector: {a: b}, port: 1}}`,
    "spec.port: unknown field",
  ],
  [POD.replace("Pod", "Ｐｏｄ"), '0.yaml:2:1: kind: "Ｐｏｄ" has a space or a special character'],
  ["just words", "0.yaml:1:1: expected a Kubernetes object, found a string"],
  [POD.replace("kind: Pod", "kind: pod"), '0.yaml:2:1: kind: unknown kind "pod"\n  fix: did you mean Pod?'],
  [POD.replace("v1", "apps/v1"), '0.yaml:1:1: apiVersion: "apps/v1" has no kind Pod\n  fix: write v1'],
  [POD.replace("kind: Pod\n", ""), "0.yaml:1:1: kind: is required"],
  [
    "apiVersion: batch/v1\nkind: Job\nmetadata: {name: j}\nspec:\n  template:\n    spec: {containers: []}",
    "0.yaml:6:5: spec.template.spec.restartPolicy: a Job's pod must be able to end",
  ],
])("%j is refused", (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test("objects join the pod's namespace, and others are left out with a note", () => {
  const others = [
    configMap("{name: c}", "old"),
    configMap("{name: c}", "new"),
    configMap("{name: c, namespace: x}", "far"),
  ];
  const files = read(POD, [...others, "{apiVersion: v1, kind: Ingress}"].join("\n---\n"));
  expect(files.configMaps).toMatchObject([{ metadata: { name: "c", namespace: "team" }, data: { k: "new" } }]);
  expect(notes(files)).toEqual([
    '1.yaml:7:1: ignoring this "Ingress"',
    "1.yaml:3:46: metadata.name: replaces an earlier ConfigMap of this name",
    "1.yaml:5:55: metadata.namespace: ignored, because the pod is in the namespace team",
  ]);
});

test("lists are opened, and a finding is placed within them", () => {
  const files = read(`apiVersion: v1\nkind: PodList\nitems:\n- metadata: {generateName: p-}\n  spec: ${SPEC}`);
  expect(files.pod.metadata.name).toMatch(/^p-\w{5}$/);
  expect(describeProblem(files.locate({ field: "spec.containers[0].image", message: "no" }))).toBe(
    "0.yaml:5:55: items[0].spec.containers[0].image: no",
  );
});

test("an exported pod starts afresh", () => {
  const { pod } = read(
    `${POD.replace("name: p", "name: p, uid: old, deletionTimestamp: '2020-01-01T00:00:00Z'")}status: {phase: Failed, novel: 1}`,
  );
  expect(pod.metadata.uid).not.toBe("old");
  expect([pod.status, pod.metadata.deletionTimestamp]).toEqual([undefined, undefined]);
});

const workload = (kind, spec) =>
  read(
    `{apiVersion: ${kind.endsWith("Job") ? "batch" : "apps"}/v1, kind: ${kind}, metadata: {name: w}, spec: ${spec}}`,
  );

test("a Deployment gives its replicas", () => {
  const names = workload("Deployment", `{replicas: 2, template: {spec: ${SPEC}}}`).pods.map(
    ({ pod }) => pod.metadata.name,
  );
  expect(names).toEqual([expect.stringMatching(/^w-\w{5}$/), expect.stringMatching(/^w-\w{5}$/)]);
});

test("a StatefulSet's pods have its names, and its claim templates replace volumes of their name", () => {
  const spec = SPEC.replace("{", "{volumes: [{name: data, emptyDir: {}}], ");
  const claims = "[{metadata: {name: data}}, {metadata: {name: more}}]";
  const { pods } = workload(
    "StatefulSet",
    `{replicas: 2, podManagementPolicy: Parallel, serviceName: s, volumeClaimTemplates: ${claims}, template: {spec: ${spec}}}`,
  );
  expect(pods[1].pod).toMatchObject({ metadata: { name: "w-1" }, spec: { hostname: "w-1", subdomain: "s" } });
  expect(pods[1].pod.spec.volumes.map(({ persistentVolumeClaim }) => persistentVolumeClaim.claimName)).toEqual([
    "data-w-1",
    "more-w-1",
  ]);
});

test("a CronJob gives its Job, whose pods have their index", () => {
  const job = `{activeDeadlineSeconds: 7, completions: 3, completionMode: Indexed, template: {spec: ${SPEC}}}`;
  const [{ pod, job: named }] = workload("CronJob", `{jobTemplate: {spec: ${job}}}`).pods;
  expect(named.spec).toMatchObject({ completions: 3, parallelism: 1, backoffLimit: 6 });
  expect(jobPod(named, pod, 2)).toMatchObject({
    metadata: { name: expect.stringMatching(/^w-2-\w{5}$/), labels: { "job-name": "w" } },
    spec: {
      hostname: "w-2",
      activeDeadlineSeconds: 7,
      containers: [{ env: [{ name: "JOB_COMPLETION_INDEX", value: "2" }] }],
    },
  });
});

test.each([
  ["StatefulSet", "replicas: 2", "spec.replicas: would start one after another"],
  ["Deployment", "replicas: many", "spec.replicas: must be a whole number"],
  ["Job", "completion: 2", "did you mean completions?"],
  ["Job", "suspend: true", "spec.suspend: would keep"],
  ["Job", "parallelism: 0", "spec.parallelism: 0 must be"],
  ["Job", "parallelism: 2, completionMode: Indexed", "spec.completions: is required"],
  ["Job", "backoffLimitPerIndex: 1", "needs completionMode: Indexed"],
  [
    "Job",
    "podFailurePolicy: {rules: [{action: FailIndex, onExitCodes: {operator: In, values: [1]}}]}",
    "needs backoffLimitPerIndex",
  ],
  [
    "Job",
    "completions: 2, completionMode: Indexed, successPolicy: {rules: [{succeededIndexes: 0-2}]}",
    "below completions",
  ],
])("a %s with %s is refused", (kind, more, message) => {
  expect(() => workload(kind, `{${more}, template: {spec: ${SPEC}}}`)).toThrow(message);
});
