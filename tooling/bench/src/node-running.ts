// Pods that run and report: a real API server of its own, real SSH and the real agent. Scheduler and runners are simulated.

import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Pod } from "@podferry/core";
import { labLogin, runLab, simulateSlurm, startLab } from "@podferry/lab";
import { Cluster } from "@podferry/testkit/cluster";
import { FaultyLink } from "@podferry/testkit/faulty-link";
import { shell } from "@podferry/testkit/pods";
import { startNode, type TestNode } from "@podferry/testkit/test-node";
import { memoryOf, metric, NODE_OPTIONS } from "./daemon-figures.ts";
import { elapsedMs, judge, percentile } from "./measure.ts";
import { SimulatedRunner } from "./simulated-runner.ts";

const MANY = Number(process.env.BENCH_PODS ?? 10_000);
const FEW = Math.ceil(MANY / 10);
const CHANGES_A_SECOND = 100;
/** Holds two scheduler queries at the default interval, after each of which every report is read again. */
const SECONDS = 65;
const CREATES_AT_ONCE = 16;
const PATIENCE_MS = 3600_000;
const TARGET = { service: "cluster", instance: 2 } as const;

const slurm = await simulateSlurm();
const { link, ssh } = await FaultyLink.toSshd(labLogin(await startLab("sshd")), `${slurm.dir}/known_hosts`);
const workDir = `${slurm.dir}/work`;
const runners: SimulatedRunner[] = [];

/** Asks seldom, since asking costs the machine that is being measured. */
async function until(what: string, holds: () => Promise<boolean> | boolean, patienceMs = PATIENCE_MS): Promise<void> {
  for (const endMs = Date.now() + patienceMs; !(await holds()); await sleep(1000))
    if (Date.now() > endMs) throw new Error(`gave up waiting for ${what}`);
}

async function growTo(node: TestNode, count: number): Promise<void> {
  const uids: string[] = [];
  let next = runners.length;
  const createSome = async (): Promise<void> => {
    const spec = { restartPolicy: "Always", containers: [shell("app", "true")] };
    while (next < count) uids.push((await node.createPod(`pod-${next++}`, spec)).metadata.uid);
  };
  await Promise.all(Array.from({ length: CREATES_AT_ONCE }, createSome));
  await until("every submit", async () => (await slurm.calls("sbatch")) >= count);
  await sleep(1000);
  await slurm.startAll();
  const [owner = ""] = await readdir(join(workDir, "jobs"));
  const added = uids.map((uid) => new SimulatedRunner(join(workDir, "jobs", owner), uid));
  for (const runner of added) runner.start();
  runners.push(...added);
  await until("every pod to run", async () => (await metric(node, /^podferry_pods\{phase="Running"/)) === count);
  await until("empty queues", async () => (await metric(node, /^podferry_queue_depth/)) === 0);
}

/** For each change, from before its report is written until a watch on the API server shows it. */
async function latenciesMs(node: TestNode): Promise<number[]> {
  const { metadata } = await node.cluster.api<Pod>("GET", node.path("pods?limit=1"));
  const watch = await node.cluster.stream("GET", node.path(`pods?watch=1&resourceVersion=${metadata.resourceVersion}`));
  const unseen = new Map<string, { readonly restartCount: number; readonly atMs: number }[]>();
  const samples: number[] = [];
  createInterface(watch).on("line", (line) => {
    const pod: Pod = JSON.parse(line).object;
    const shown = pod.status?.containerStatuses?.[0]?.restartCount ?? -1;
    const changes = unseen.get(pod.metadata.uid) ?? [];
    while (changes[0] && changes[0].restartCount <= shown)
      samples.push(performance.now() - (changes.shift()?.atMs ?? 0));
  });
  const total = CHANGES_A_SECOND * SECONDS;
  const beganMs = performance.now();
  for (let index = 0; index < total; index++) {
    // A change counts from when it was due, so that a stall of this process hides nothing.
    const atMs = beganMs + (index * 1000) / CHANGES_A_SECOND;
    if (atMs > performance.now()) await sleep(atMs - performance.now());
    const runner = runners[index % runners.length] as SimulatedRunner;
    unseen.set(runner.uid, [...(unseen.get(runner.uid) ?? []), { restartCount: runner.start(), atMs }]);
  }
  await until("every change to show", () => samples.length === total, 300_000).finally(() =>
    watch.on("error", () => {}).destroy(),
  );
  return samples;
}

async function measure(node: TestNode): Promise<void> {
  const memoryAt = async (count: number): Promise<NodeJS.MemoryUsage> => {
    const seconds = (await elapsedMs(() => growTo(node, count))) / 1000;
    const memory = await memoryOf(node);
    console.log(`  ${count} pods run after ${seconds.toFixed(0)} s more: ${Math.round(memory.rss / 1e6)} MB resident`);
    return memory;
  };
  const few = await memoryAt(FEW);
  await memoryAt(MANY);
  const cpuSeconds = (): Promise<number> => metric(node, /^process_cpu_seconds_total/);
  const before = { cpu: await cpuSeconds(), queries: await slurm.calls("squeue") };
  const samples = await latenciesMs(node);
  const [cpu, queries] = [(await cpuSeconds()) - before.cpu, (await slurm.calls("squeue")) - before.queries];
  const [median, p99 = Number.NaN, most] = [0.5, 0.99, 1].map((fraction) => Math.round(percentile(samples, fraction)));
  console.log(`  ${samples.length} changes, ${queries} queries, ${cpu.toFixed(1)} s of the daemon's CPU`);
  console.log(`  from report to API server: median ${median} ms, most ${most} ms`);
  const many = await memoryOf(node);
  const kilobytesPerPod = (bytes: (memory: NodeJS.MemoryUsage) => number): number =>
    (bytes(many) - bytes(few)) / (MANY - FEW) / 1000;
  judge("ms at p99", p99, 1000);
  judge(
    "live KB for each further pod",
    kilobytesPerPod(({ heapUsed, external }) => heapUsed + external),
    50,
  );
  judge(
    "resident KB for each further pod",
    kilobytesPerPod(({ rss }) => rss),
    50,
  );
  judge("SSH connections", link.dials, 1);
}

let node: TestNode | undefined;
try {
  const site = { ssh, setup: slurm.setup, workDir, launcher: "bubblewrap" };
  const backend = { type: "slurm", ...site, maxSubmitsPerSecond: 1000, maxQueuedJobs: MANY };
  node = await startNode({ cluster: await Cluster.start(TARGET), config: { backend }, env: { NODE_OPTIONS } });
  console.log(`${MANY} running pods, of which ${CHANGES_A_SECOND} change each second`);
  await measure(node);
} finally {
  await node?.abandon();
  link.close();
  await Promise.all([slurm.remove(), runLab(TARGET, "down")]);
}
