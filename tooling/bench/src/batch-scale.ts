// Real SSH to a simulated scheduler. All is counted from outside: by a relay before sshd, and by the scheduler.

import { setTimeout as sleep } from "node:timers/promises";
import type { Provider } from "@podferry/core";
import { labLogin, simulateSlurm, startLab } from "@podferry/lab";
import { applyPodDefaults } from "@podferry/manifest";
import { FaultyLink } from "@podferry/testkit/faulty-link";
import { withBatchProvider } from "./batch-job.ts";
import { elapsedMs, judge } from "./measure.ts";

const FEW = 10;
const MANY = Number(process.env.BENCH_PODS ?? 1000);
const TICKS = 10;
const SETTLE_MS = 3000;

const login = labLogin(await startLab("sshd"));
const slurm = await simulateSlurm();
const { link, ssh } = await FaultyLink.toSshd(login, `${slurm.dir}/known_hosts`);
const seen = { bytesSent: 0, roundTrips: 0 };
let isAnswered = true;
link.onData = (chunk, from) => {
  if (from === "client") seen.bytesSent += chunk.length;
  if (from === "client" && isAnswered) seen.roundTrips++;
  isAnswered = from === "server";
};

async function growTo(provider: Provider, queued: ReadonlySet<string>, count: number): Promise<void> {
  const spec = { containers: [{ name: "app", image: "busybox", command: ["true"] }] };
  const pods = Array.from({ length: count - queued.size }, () =>
    applyPodDefaults({ metadata: { name: "idle" }, spec }),
  );
  for (const pod of pods) await provider.create({ pod });
  while (queued.size < count) await sleep(50);
}

/** The provider waits one interval after each query, so a fixed time holds at most `TICKS` ticks. */
async function idleCost(count: number): Promise<{ queries: number; roundTrips: number }> {
  await sleep(SETTLE_MS);
  const before = { ...seen, queries: await slurm.calls("squeue") };
  await sleep(TICKS * 1000);
  const queries = (await slurm.calls("squeue")) - before.queries;
  const roundTrips = (seen.roundTrips - before.roundTrips) / queries;
  const bytes = Math.round((seen.bytesSent - before.bytesSent) / queries);
  console.log(
    `  ${count} idle pods: ${queries} queries in ${TICKS} intervals; each ${roundTrips.toFixed(1)} round trips, ${bytes} bytes sent`,
  );
  return { queries, roundTrips };
}

const config = {
  ssh,
  workDir: `${slurm.dir}/work`,
  setup: slurm.setup,
  launcher: "plain",
  queryIntervalSeconds: 1,
  maxSubmitsPerSecond: 1000,
  maxQueuedJobs: MANY,
};
try {
  await withBatchProvider("slurm", config, async ({ provider }) => {
    const queued = new Set<string>();
    provider.watch((change) => {
      if (change.type === "status" && change.pod.jobId !== undefined) queued.add(change.pod.uid);
    });
    console.log(`${MANY} queued pods beside ${FEW}`);
    await growTo(provider, queued, FEW);
    const few = await idleCost(FEW);
    console.log(
      `  submitted the rest in ${((await elapsedMs(() => growTo(provider, queued, MANY))) / 1000).toFixed(1)} s`,
    );
    const many = await idleCost(MANY);
    judge("SSH connections", link.dials, 1);
    judge("submits for each pod", (await slurm.calls("sbatch")) / MANY, 1);
    judge("queries for each interval", many.queries / TICKS, 1);
    // TCP may join or split packets, so equal work does not count exactly equal.
    judge("ratio of round trips for each tick", many.roundTrips / few.roundTrips, 1.5);
  });
} finally {
  link.close();
  await slurm.remove();
}
