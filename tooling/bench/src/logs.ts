// `kubectl logs` through the lab's API server and `podferry node`. BENCH_LOG_MB sets the larger log's size.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { shell } from "@podferry/testkit/pods";
import { startNode } from "@podferry/testkit/test-node";
import { compare, type Side } from "./measure.ts";

const LARGE_MB = Number(process.env.BENCH_LOG_MB ?? 1000);
const SMALL_MB = LARGE_MB / 10;
const LINE_BYTES = 100;
const TAIL_LINES = 10;
/** Long enough for a daemon without back-pressure to have read the whole log. */
const STALL_MS = 5000;
const STALLS = 2;
const FLAT = 1.25;

const node = await startNode({
  config: { backend: { type: "local", logs: { maxFileMiB: 100, maxFiles: Math.ceil(LARGE_MB / 100) + 2 } } },
});

async function daemonFigure(file: string, name: string): Promise<number> {
  const text = await readFile(`/proc/${node.daemon.child.pid}/${file}`, "utf8");
  return Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(text)?.[1]);
}

async function readLogs(megabytes: number, flags: readonly string[], expected: number, stalls = 0): Promise<void> {
  const { kubectlPath, kubeconfig } = node.cluster;
  const args = ["--kubeconfig", kubeconfig, "--namespace", node.namespace, "logs", `log-${megabytes}`, ...flags];
  const kubectl = spawn(kubectlPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  const closed = once(kubectl, "close");
  let [bytes, stalled] = [0, 0];
  for await (const chunk of kubectl.stdout) {
    if (stalled < stalls && bytes >= (expected * stalled) / stalls) await sleep(STALL_MS, stalled++);
    bytes += chunk.length;
  }
  await closed;
  if (bytes !== expected) throw new Error(`kubectl logs gave ${bytes} bytes, not ${expected}`);
}

/** A fresh daemon each time, because the peak never falls. */
async function peakMegabytes(megabytes: number, stalls: number): Promise<number> {
  await node.restart("SIGTERM");
  await readLogs(megabytes, [], megabytes * 1e6, stalls);
  return (await daemonFigure("status", "VmHWM")) / 1000;
}

async function kilobytesReadForTail(megabytes: number): Promise<number> {
  const before = await daemonFigure("io", "rchar");
  await readLogs(megabytes, [`--tail=${TAIL_LINES}`], TAIL_LINES * LINE_BYTES);
  return ((await daemonFigure("io", "rchar")) - before) / 1000;
}

function sides(measure: (megabytes: number) => Promise<number>): { readonly ours: Side; readonly beside: Side } {
  const side = (megabytes: number): Side => ({ name: `${megabytes} MB`, run: () => measure(megabytes) });
  return { ours: side(LARGE_MB), beside: side(SMALL_MB) };
}

try {
  for (const megabytes of [LARGE_MB, SMALL_MB]) {
    const script = `yes ${"x".repeat(LINE_BYTES - 1)} | head -c ${megabytes * 1e6}`;
    await node.createPod(`log-${megabytes}`, { containers: [shell("writer", script)] });
    await node.waitForPod(`log-${megabytes}`, "Succeeded", 600_000);
  }
  const memory = { target: FLAT, rounds: 3, unit: "MB" };
  await compare({ work: "kubectl logs: the daemon's peak memory", ...sides((mb) => peakMegabytes(mb, 0)), ...memory });
  await compare({
    work: "The same, with a reader that stalls",
    ...sides((mb) => peakMegabytes(mb, STALLS)),
    ...memory,
  });
  await compare({
    work: `kubectl logs --tail=${TAIL_LINES}: what the daemon reads`,
    ...sides(kilobytesReadForTail),
    target: FLAT,
    rounds: 10,
    unit: "KB",
  });
} finally {
  await node.cleanUp();
}
