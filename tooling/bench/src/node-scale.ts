// Queued pods on one node: a real API server of its own, and a simulated scheduler.

import { setTimeout as sleep } from "node:timers/promises";
import { runLab, simulateSlurm } from "@podferry/lab";
import { Cluster } from "@podferry/testkit/cluster";
import { waitUntil } from "@podferry/testkit/eventually";
import { shell } from "@podferry/testkit/pods";
import { startNode, type TestNode } from "@podferry/testkit/test-node";
import { memoryOf, metric, NODE_OPTIONS } from "./daemon-figures.ts";
import { elapsedMs, judge } from "./measure.ts";

const MANY = Number(process.env.BENCH_PODS ?? 10_000);
const FEW = Math.ceil(MANY / 10);
const CREATES_AT_ONCE = 16;
const IDLE_SECONDS = 10;
const TIMEOUT_MS = 3600_000;
const TARGET = { service: "cluster", instance: 2 } as const;

interface Figures {
  readonly ms: number;
  readonly liveBytes: number;
  readonly residentBytes: number;
  readonly idleWrites: number;
  readonly idleQueries: number;
}

/** From the first create until every pod has a job, and the API server has been told. */
async function fill(node: TestNode, slurm: Awaited<ReturnType<typeof simulateSlurm>>, count: number): Promise<void> {
  let next = 0;
  const createSome = async (): Promise<void> => {
    while (next < count) await node.createPod(`pod-${next++}`, { containers: [shell("app", "true")] });
  };
  await Promise.all(Array.from({ length: CREATES_AT_ONCE }, createSome));
  await waitUntil("every submit", async () => (await slurm.calls("sbatch")) >= count, TIMEOUT_MS);
  await waitUntil("empty queues", async () => (await metric(node, /^podferry_queue_depth/)) === 0, TIMEOUT_MS);
}

async function measure(cluster: Cluster, count: number): Promise<Figures> {
  const slurm = await simulateSlurm();
  const site = { setup: slurm.setup, workDir: `${slurm.dir}/work`, nodePath: process.execPath, launcher: "bubblewrap" };
  const backend = { type: "slurm", ...site, queryIntervalSeconds: 2, maxSubmitsPerSecond: 1000, maxQueuedJobs: count };
  const node = await startNode({ cluster, config: { backend }, env: { NODE_OPTIONS } });
  try {
    const ms = await elapsedMs(() => fill(node, slurm, count));
    // Only the Lease is written by PUT.
    const writes = (): Promise<number> => metric(node, /^podferry_api_requests_total\{method="(POST|PATCH|DELETE)"/);
    const idleSpell = async (): Promise<{ idleWrites: number; idleQueries: number }> => {
      const before = { writes: await writes(), queries: await slurm.calls("squeue") };
      await sleep(IDLE_SECONDS * 1000);
      return {
        idleWrites: (await writes()) - before.writes,
        idleQueries: (await slurm.calls("squeue")) - before.queries,
      };
    };
    // The first spells still hold the start's events, and the scheduler's first word on each job.
    let idle = await idleSpell();
    for (let spell = 0; spell < 12 && idle.idleWrites > 0; spell++) idle = await idleSpell();
    const { heapUsed, external, rss } = await memoryOf(node);
    const withJob = (await node.listPods()).filter(
      ({ metadata }) => metadata.annotations?.["podferry.io/job-id"],
    ).length;
    if (withJob !== count) throw new Error(`${withJob} of ${count} pods show a job`);
    console.log(`  ${count} pods: ${(ms / 1000).toFixed(1)} s, ${Math.round(rss / 1e6)} MB resident`);
    return { ms, liveBytes: heapUsed + external, residentBytes: rss, ...idle };
  } finally {
    await node.abandon();
    await slurm.remove();
  }
}

try {
  const cluster = await Cluster.start(TARGET);
  console.log(`${MANY} pods on one node beside ${FEW}`);
  const few = await measure(cluster, FEW);
  const many = await measure(cluster, MANY);
  const kilobytesPerPod = (key: "liveBytes" | "residentBytes"): number => (many[key] - few[key]) / (MANY - FEW) / 1000;
  judge("time ratio", many.ms / few.ms, 12);
  judge("live KB for each further pod", kilobytesPerPod("liveBytes"), 50);
  judge("resident KB for each further pod", kilobytesPerPod("residentBytes"), 50);
  judge(`API writes in ${IDLE_SECONDS} idle seconds`, many.idleWrites, 0);
  judge(`scheduler queries in ${IDLE_SECONDS} idle seconds`, many.idleQueries, few.idleQueries + 1);
} finally {
  await runLab(TARGET, "down");
}
