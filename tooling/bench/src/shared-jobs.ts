// Arguments, `warm`, `steps` or `gang`, choose among the cases.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { labLogin, publicBusybox, runLab, startLab } from "@podferry/lab";
import { Cluster } from "@podferry/testkit/cluster";
import { waitUntil } from "@podferry/testkit/eventually";
import { TestNamespace } from "@podferry/testkit/test-namespace";
import { startNode } from "@podferry/testkit/test-node";
import type { TestProvider } from "@podferry/testkit/test-provider";
import { withBatchProvider, withLogin } from "./batch-job.ts";
import { compare, elapsedMs, judge } from "./measure.ts";
import { timePods } from "./time-cluster-pods.ts";

const STEPS = Number(process.env.BENCH_PODS ?? 200);
const GANG_SIZE = 4;
const isChosen = (name: string): boolean => process.argv.length <= 2 || process.argv.includes(name);
const [lab, images] = await Promise.all([startLab("slurm"), startLab("images")]);
const site = { ssh: labLogin(lab), workDir: `${lab("LAB_SSH_WORKDIR")}/bench-shared` };
const image = `${images("LAB_REGISTRY")}/busybox:1.36`;
const inPool = (pool: object): object => ({ pools: { p: pool }, teams: [{ namespaces: ["*"], pool: "p" }] });

async function warmPod(): Promise<void> {
  await startLab("kubelet");
  const cluster = await Cluster.start();
  const kubelet = new TestNamespace(cluster, `bench-${randomBytes(4).toString("hex")}`, "kubelet");
  await kubelet.createNamespace();
  const backend = { type: "slurm", ...site, ...inPool({ cpus: 8, memoryMiB: 8192, idleSeconds: 20 }) };
  const node = await startNode({ cluster, config: { backend, images: publicBusybox(images) } });
  try {
    await compare({
      work: "Two init and three app containers, API create to final status, in a warm Slurm allocation",
      ours: { name: "podferry", run: () => timePods(node, 1) },
      beside: { name: "kubelet", run: () => timePods(kubelet, 1) },
      target: 0.1,
      rounds: 10,
    });
  } finally {
    await node.cleanUp();
    await cluster.api("DELETE", `/api/v1/namespaces/${kubelet.namespace}`);
  }
}

async function timeSteps(keys: object): Promise<{ ms: number; jobs: number }> {
  let figures = { ms: 0, jobs: 0 };
  const job = { directives: ["--begin=now+10"] };
  await withBatchProvider("slurm", { ...site, job, ...keys }, async (rig) => {
    const spec = { containers: [{ name: "app", image, command: ["sleep", "1"] }] };
    const ms = await elapsedMs(async () => {
      const uids = await Promise.all(Array.from({ length: STEPS }, () => rig.create(spec)));
      const hasSucceeded = (uid: string): boolean => rig.report(uid)?.status.phase === "Succeeded";
      await waitUntil("every pod to succeed", () => uids.every(hasSucceeded), STEPS * 10_000);
    });
    const submitted = await runLab("slurm", "run", "squeue", "--noheader", "--states=all", "--format=%j");
    const owner = JSON.parse(readFileSync(`${rig.stateDir}/owner.json`, "utf8")).ownerId;
    figures = { ms, jobs: submitted.split("\n").filter((name) => name.includes(owner)).length };
    for (const uid of rig.uids) await rig.provider.forget(uid);
  });
  return figures;
}

async function steps(): Promise<void> {
  const pooled = await timeSteps(inPool({ cpus: 8, memoryMiB: 8192 }));
  const single = await timeSteps({ maxQueuedJobs: 8 });
  console.log(`${STEPS} one-second pods, with a 10 s queue wait and 8 running at most`);
  console.log(`  in a pool: ${Math.round(pooled.ms)} ms; a job for each: ${Math.round(single.ms)} ms`);
  judge("ratio", pooled.ms / single.ms, 0.15);
  judge("submits", pooled.jobs, 4);
}

/** Both sides are timed from their script's first line, in nanoseconds, until the last task or container says the time. */
async function timeGang(rig: TestProvider, beganFile: string): Promise<number> {
  const annotations = { "batch.podferry.io/gang": "g", "batch.podferry.io/gang-size": String(GANG_SIZE) };
  const spec = { containers: [{ name: "app", image, command: ["sh", "-c", "echo up; sleep 1"] }] };
  const uids = await Promise.all(
    Array.from({ length: GANG_SIZE }, () => rig.create(spec, { metadata: { annotations } })),
  );
  for (const uid of uids) await rig.reach(uid, "Succeeded");
  const logs = await Promise.all(uids.map((uid) => rig.logs(uid, "app", { timestamps: true })));
  for (const uid of uids) await rig.provider.forget(uid);
  const beganMs = Number(await waitUntil("the job's start", () => readFileSync(beganFile, "utf8"))) / 1e6;
  return Math.max(...logs.map((log) => Date.parse(log.split(" ")[0] ?? ""))) - beganMs;
}

function gang(): Promise<void> {
  return withLogin("slurm", async ({ workDir, bare }) => {
    const beganFile = `${workDir}.began`;
    const setup = `[ -z "$SLURM_JOB_ID" ] || date +%s%N >${beganFile}`;
    const lines = ["date +%s%N >output", `srun --overcommit --ntasks=${GANG_SIZE} date +%s%N >>output`];
    const srun = async (): Promise<number> => {
      const [began = 0, ...tasks] = (await bare(lines)).output.trim().split("\n").map(Number);
      return (Math.max(...tasks) - began) / 1e6;
    };
    await withBatchProvider("slurm", { ...site, setup }, (rig) =>
      compare({
        work: `A gang of ${GANG_SIZE}, from allocation to all running`,
        ours: { name: "podferry", run: () => timeGang(rig, beganFile) },
        beside: { name: "srun", run: srun },
        target: 1000,
        byDifference: true,
        rounds: 7,
      }),
    );
  });
}

if (isChosen("warm")) await warmPod();
if (isChosen("gang")) await gang();
if (isChosen("steps")) await steps();
