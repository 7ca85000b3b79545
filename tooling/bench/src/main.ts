// `pnpm bench [NAME [ARGUMENT…]]`. Each benchmark has a process of its own, so that none inherits another's heap.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const BENCHMARKS = [
  "local-pod",
  "docker-pod",
  "run-startup",
  "versus-kubelet",
  "batch-latency",
  "shared-jobs",
  "sweep",
  "images",
  "network",
  "batch-scale",
  "logs",
  "node-scale",
  "node-running",
];

const [chosen, ...args] = process.argv.slice(2);
if (chosen !== undefined && !BENCHMARKS.includes(chosen)) {
  console.error(`unknown benchmark ${chosen}: use one of ${BENCHMARKS.join(", ")}`);
  process.exit(2);
}
for (const name of chosen === undefined ? BENCHMARKS : [chosen]) {
  const file = fileURLToPath(new URL(`./${name}.ts`, import.meta.url));
  const { status } = spawnSync(process.execPath, [...process.execArgv, file, ...args], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
