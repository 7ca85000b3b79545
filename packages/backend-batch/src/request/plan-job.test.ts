import fc from "fast-check";
import { expect, test } from "vitest";
import { ANNOTATION_GRANTS, htcondorConfigSchema, slurmConfigSchema } from "../config.ts";
import { quoteAll } from "../ssh/quote.ts";
import { planJob } from "./plan-job.ts";
import { splitWords } from "./split-words.ts";

function plan({ annotations, spec, config, scheduler = "slurm", extras }) {
  const pod = { metadata: { annotations }, spec: { containers: [{ name: "app", image: "busybox" }], ...spec } };
  const schema = scheduler === "slurm" ? slurmConfigSchema : htcondorConfigSchema;
  return planJob(
    pod,
    schema.parse({ workDir: "/work", allowedAnnotations: ANNOTATION_GRANTS, ...config }),
    scheduler,
    extras,
  );
}

const asking = (requests, more) => ({ name: "c", resources: { requests }, ...more });
const directed = (text, scheduler) => plan({ annotations: { "batch.podferry.io/directives": text }, scheduler });

test("sidecars add to the apps and to later init containers, and the time limit outlasts the deadline", () => {
  const sidecar = asking({ cpu: "500m", memory: "1Gi" }, { restartPolicy: "Always" });
  const initContainers = [sidecar, asking({ cpu: "3", memory: "100Mi" })];
  const containers = [asking({ cpu: "1", memory: "1G", "nvidia.com/gpu": "2", "example.org/fpga": "1" })];
  const { request, warnings } = plan({ spec: { initContainers, containers, activeDeadlineSeconds: 100 } });
  expect(request).toMatchObject({ cpus: 4, memoryMiB: 1978 + 128 + 2 * 16, gpus: 2, timeLimitSeconds: 190 });
  expect(warnings).toMatchObject([{ field: expect.stringContaining("example.org/fpga") }]);
});

const memory = (request, limit) => ({ resources: { requests: { memory: request }, limits: { memory: limit } } });

test.each([
  ["a limit, else a request", { containers: [memory("1Mi", "1000Mi"), memory("500Mi")] }, {}, 1500 + 128 + 32],
  [
    "an init container's limit",
    { initContainers: [memory("1Mi", "900Mi")], containers: [memory("5Mi")] },
    {},
    900 + 144,
  ],
  ["the pod's own limit", { ...memory("1Mi", "700Mi"), containers: [memory("1Mi", "600Mi"), {}] }, {}, 700 + 160],
  ["limits above the pod's own request", { ...memory("1Mi"), containers: [memory("1Mi", "600Mi")] }, {}, 600 + 144],
  ["the pod's own request", { ...memory("800Mi"), containers: [memory("1Mi", "600Mi")] }, {}, 800 + 144],
  ["a stated overhead in place of ours", { containers: [memory("500Mi")] }, { overheadMemoryMiB: 0 }, 500],
  ["a preset's figure as it is", {}, { job: { memoryMiB: 9000 } }, 9000],
  ["a preset's figure and a stated overhead", {}, { job: { memoryMiB: 9000 }, overheadMemoryMiB: 50 }, 9050],
  ["nothing, if nobody names a figure", {}, {}, undefined],
])("for memory the job asks for %s", (_, spec, config, memoryMiB) => {
  expect(plan({ spec, config }).request.memoryMiB).toBe(memoryMiB);
});

test("mounted layers and the cluster's network add to the runner's share", () => {
  const extras = { mountedLayers: 2, isOnClusterNetwork: true };
  expect(plan({ spec: { containers: [memory("500Mi")] }, extras }).request.memoryMiB).toBe(500 + 144 + 16 + 128);
});

test("the pod outranks its preset, which outranks the defaults", () => {
  const job = { cpus: 2, gpus: 1, partition: "main", account: "a", directives: ["-q low"] };
  const config = { job, presets: { big: { cpus: 8, memoryMiB: 9000, partition: "big", directives: ["--qos high"] } } };
  const annotations = { "slurm-job.vk.io/flavor": "big", "batch.podferry.io/time-limit": "1h30m" };
  expect(plan({ config, annotations, spec: { containers: [asking({ memory: "16Mi" })] } }).request).toMatchObject({
    ...{ cpus: 8, memoryMiB: 256, gpus: 1, partition: "big", account: "a", timeLimitSeconds: 5400 },
    directives: ["--qos=low", "--qos=high"],
  });
});

test.each([
  ["slurm-job.vk.io/pre-exec", "id", "add pre-exec to backend.allowedAnnotations", []],
  ["slurm-job.vk.io/mpi-flags", "-n 2", "is not supported"],
  ["slurm-job.vk.io/flavor", "constructor", "names no preset"],
  ["slurm-job.vk.io/singularity-mounts", "--bind /a:/b --fakeroot", '"--fakeroot"'],
  ["slurm-job.vk.io/singularity-options", "--x 'open", "never closed"],
  ["batch.podferry.io/account", "a\nqueue", "must be one name"],
  ["batch.podferry.io/time-limit", "90", "with units"],
  ["batch.podferry.io/directives", "-v ".repeat(9000), "is longer than"],
])("%s is refused by name (case %#)", (key, value, words, allowedAnnotations = ANNOTATION_GRANTS) => {
  expect(plan({ annotations: { [key]: value }, config: { allowedAnnotations } }).refusals).toEqual([
    { field: `metadata.annotations["${key}"]`, message: expect.stringContaining(words) },
  ]);
});

test.each(["--job-name=x", "--job x", "-Jx", "-J x", "--out=x", "-o x", "'-e'x", "--chd=/", "--requeue"])(
  "%s is left out with a warning",
  (flags) => {
    expect(directed(`${flags} -t 5`)).toMatchObject({
      request: { directives: ["--time=5"] },
      warnings: [{}],
      refusals: [],
    });
  },
);

test.each([
  "--wrap=id",
  "--wr id",
  "-a 1-9",
  "-vJx",
  "-t 5 other.sh",
  "-- other.sh",
  "-t 5 : -t 6",
  "-W",
  "--export-f=/x",
])("%s is refused", (flags) => {
  expect(directed(flags).refusals).toHaveLength(1);
});

test.each([
  ...['+PodferryPod = "x"', 'MY.Out = "/x"', "stdout = /x", "Initial_Dir = /", "queue 9", "include command : id"],
  ...["rank = 1 \\", "rank = $ENV(HOME)", "getenv = true", "transfer_input_files = /etc/passwd", "rank @=end"],
])("the submit command %s is refused", (line) => {
  expect(directed(`rank = 1\n${line}`, "htcondor").refusals).toHaveLength(1);
});

test("a pod's submit commands are kept as they are", () => {
  const { directives } = directed('# note\r\n+Project="a b"\r\nrequest_gpus = 1\r\n', "htcondor").request;
  expect(directives).toEqual(['My.Project = "a b"', "request_gpus = 1"]);
});

test("no flags give a word that is not a long option, or that abbreviates one of ours", () => {
  const piece = fc.constantFrom("-", "--", " ", "=", "'", "\\", "\n", "J", "o", "e", "job", "-name", "ut", "t", "x");
  const property = fc.property(fc.array(piece), (pieces) => {
    for (const word of directed(pieces.join("")).request.directives) {
      expect(word).toMatch(/^--\w/);
      expect(["--job-name", "--output", "--error"].filter((ours) => ours.startsWith(word.split("=")[0]))).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("splitting undoes quoting", () => {
  fc.assert(
    fc.property(fc.array(fc.string()), (words) => void expect(splitWords(quoteAll(words))).toEqual(words)),
    { seed: 1 },
  );
});

test.each([
  ["docker://alpine:3", "", "alpine:3"],
  ["alpine:3", "docker://", "alpine:3"],
  ["tool.sif", "/images", "/images/tool.sif"],
  ["/own/tool.sif", "docker://", "/own/tool.sif"],
])("the image %s under the root %j is %s", (image, root, name) => {
  const annotations = { "slurm-job.vk.io/image-root": root };
  expect(plan({ annotations, spec: { containers: [{ name: "app", image }] } }).images).toEqual({ [image]: name });
});

test.each([
  [slurmConfigSchema, { presets: { a: { directives: ["-o /x"] } } }, "presets.a.directives.0"],
  [htcondorConfigSchema, { job: { partition: "a" } }, "job.partition"],
  [slurmConfigSchema, { workDir: "/100%j" }, "workDir"],
  [slurmConfigSchema, { ssh: { host: "a", port: 22 } }, "ssh.user"],
  [slurmConfigSchema, { ssh: { host: "-oProxyCommand=x" } }, "ssh.host"],
  [slurmConfigSchema, { ssh: { command: ["ssh", "a"], port: 22 } }, "ssh.port"],
])("a fault in the config is found at its key (case %#)", (schema, config, path) => {
  expect(schema.safeParse({ workDir: "/work", ...config }).error.issues.map((issue) => issue.path.join("."))).toEqual([
    path,
  ]);
});
