import { expect, test } from "vitest";
import { ANNOTATION_GRANTS, htcondorConfigSchema, slurmConfigSchema } from "../config.ts";
import { planJob } from "./plan-job.ts";
import { choosePool } from "./plan-pool.ts";

const POOL = { cpus: 4, memoryMiB: 1000 };
const CONFIG = {
  workDir: "/work",
  allowedAnnotations: ANNOTATION_GRANTS,
  job: { account: "site", gpus: 1 },
  presets: { gpu: { gpus: 1, account: "rich" }, secret: {} },
  pools: { short: POOL, other: POOL },
  teams: [
    {
      namespaces: ["physics-*"],
      job: { account: "physics" },
      presets: ["gpu"],
      partitions: ["cpu"],
      pool: "short",
      claims: ["data"],
    },
  ],
};

function plan({ namespace = "physics-a", spec, scheduler = "slurm", ...marks }) {
  const annotations = Object.fromEntries(
    Object.entries(marks).map(([key, value]) => [`batch.podferry.io/${key}`, value]),
  );
  const pod = { metadata: { uid: "u", namespace, annotations }, spec: { containers: [{ name: "app" }], ...spec } };
  const config = (scheduler === "slurm" ? slurmConfigSchema : htcondorConfigSchema).parse(CONFIG);
  const job = planJob(pod, config, scheduler);
  const { pool, refusals } = choosePool(pod, config, job, false);
  return { ...job.request, pool, refused: [...job.refusals, ...refusals].map(({ message }) => message).join() };
}

const limits = (given) => ({ containers: [{ name: "app", resources: { limits: given } }] });

test.each([
  [{}, { account: "physics", gpus: 0, pool: "short" }],
  [{ pool: "none" }, { pool: undefined }],
  [{ spec: limits({ cpu: "5" }) }, { pool: undefined }],
  [{ spec: { activeDeadlineSeconds: 3600 } }, { pool: undefined }],
  [
    { account: "physics", partition: "cpu" },
    { account: "physics", partition: "cpu", pool: undefined },
  ],
  [
    { preset: "gpu", spec: limits({ "nvidia.com/gpu": "2" }) },
    { account: "physics", gpus: 2 },
  ],
  [{ directives: "--constraint=fast --time=5" }, { directives: ["--constraint=fast", "--time=5"] }],
])("a team's pod with %j gets %j", (pod, expected) => {
  expect(plan(pod)).toMatchObject({ refused: "", ...expected });
});

test.each([
  [{ namespace: "physics" }, "is in no team"],
  [{ account: "rich" }, "an account that the pod's team may not use; it has physics"],
  [{ partition: "cpu,gpu" }, "a partition"],
  [{ preset: "secret" }, "a preset"],
  [{ preset: "gpu" }, "must request"],
  [{ pool: "other" }, "a pool"],
  [{ "pre-exec": "true" }, "a Unix user that teams share"],
  [{ spec: { volumes: [{ name: "v", persistentVolumeClaim: { claimName: "theirs" } }] } }, "a claim"],
  ...[
    "-A rich",
    "--acc=rich",
    "-pgpu",
    "--part gpu",
    "-q high",
    "--reserv=x",
    "--gres=gpu:1",
    "-G 1",
    "--gpus-per-node=1",
  ].map((directives) => [{ directives }, "only the team's config"]),
  ...[
    "accounting_group = rich",
    '+AccountingGroup = "rich"',
    '+AcctGroup = "rich"',
    "request_GPUs = 1",
    "+RequestGpus = 1",
  ].map((directives) => [{ directives, scheduler: "htcondor" }, "only the team's config"]),
])("a pod with %j is refused", (pod, message) => {
  expect(plan(pod).refused).toContain(message);
});

test.each([
  [{ presets: ["none"] }, "presets"],
  [{ pool: "long" }, "pool"],
  [{ ssh: { host: "h", user: "u" } }, "workDir"],
  [{ ssh: { host: "h", user: "u" }, workDir: "/work" }, "workDir"],
  [{ namespaces: ["Physics.*"] }, "namespaces"],
])("a team with %j is an error in the config", (team, key) => {
  const { error } = slurmConfigSchema.safeParse({ ...CONFIG, teams: [{ namespaces: ["a"], ...team }] });
  expect(error.issues.map(({ path }) => path.slice(0, 3))).toEqual([["teams", 0, key]]);
});

test("a pool needs a way to send a running job its pods", () => {
  expect(htcondorConfigSchema.safeParse({ ...CONFIG, chirp: false }).error.issues[0].path).toEqual(["pools"]);
});
