// Arguments, such as `local`, choose among the cases.

import { randomBytes } from "node:crypto";
import { createInterface } from "node:readline";
import type { Pod } from "@podferry/core";
import { startLab } from "@podferry/lab";
import { Cluster } from "@podferry/testkit/cluster";
import { TestNamespace } from "@podferry/testkit/test-namespace";
import { startNode, type TestNodeOptions } from "@podferry/testkit/test-node";
import { compare, elapsedMs, type Side } from "./measure.ts";

const NOBODY = 65534;
const BURST = Number(process.env.BENCH_BURST ?? 100);
/** Lets one side's trailing work, such as events and clean-up, end before the other is timed. */
const SETTLE_MS = 1500;

const instant = (name: string): Pod["spec"]["containers"][number] => ({
  name,
  image: "busybox:1.36",
  command: ["true"],
});
const SPEC = { initContainers: ["i1", "i2"].map(instant), containers: ["a1", "a2", "a3"].map(instant) };

/** From the first create until the API server has shown every pod Succeeded. */
async function timePods(space: TestNamespace, count: number): Promise<number> {
  const watch = await space.cluster.stream("GET", space.path("pods?watch=1&resourceVersion=0"));
  const prefix = randomBytes(4).toString("hex");
  const left = new Set(Array.from({ length: count }, (_, index) => `p${prefix}-${index}`));
  const allSucceeded = async (): Promise<void> => {
    for await (const line of createInterface({ input: watch })) {
      const { metadata, status }: Pod = JSON.parse(line).object;
      if (status?.phase === "Failed") throw new Error(`${metadata.name} failed: ${JSON.stringify(status)}`);
      if (status?.phase === "Succeeded") left.delete(metadata.name);
      if (left.size === 0) return;
    }
    throw new Error("the watch ended early");
  };
  const ms = await elapsedMs(() =>
    Promise.all([allSucceeded(), ...[...left].map((name) => space.createPod(name, SPEC))]),
  );
  watch.on("error", () => {}).destroy();
  await space.deletePods();
  await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
  return ms;
}

const side = (name: string, space: TestNamespace, count: number): Side => ({ name, run: () => timePods(space, count) });

await startLab("kubelet");
const cluster = await Cluster.start();
const kubelet = new TestNamespace(cluster, `bench-${randomBytes(4).toString("hex")}`, "kubelet");
await kubelet.createNamespace();

async function versusKubelet(
  name: string,
  options: TestNodeOptions,
  work: string,
  count: number,
  target: number,
  rounds: number,
): Promise<void> {
  if (process.argv.length > 2 && !process.argv.includes(name)) return;
  const node = await startNode({ cluster, ...options });
  try {
    const ours = side(`podferry, ${name}`, node, count);
    await compare({ work, ours, beside: side("kubelet", kubelet, count), target, rounds });
  } finally {
    await node.cleanUp();
  }
}

try {
  const docker = { config: { backend: { type: "docker", host: (await startLab("docker"))("DOCKER_HOST") } } };
  const bubblewrap = { config: { backend: { type: "local", launcher: "bubblewrap" } } };
  const local = { uid: NOBODY };
  const work = "Two init and three app containers, API create to final status";
  await versusKubelet("docker", docker, work, 1, 0.5, 10);
  await versusKubelet("bubblewrap", bubblewrap, work, 1, 0.05, 10);
  await versusKubelet("local", local, work, 1, 0.06, 10);
  await versusKubelet("burst", bubblewrap, `A burst of ${BURST} such pods`, BURST, 0.2, 1);
} finally {
  await cluster.api("DELETE", `/api/v1/namespaces/${kubelet.namespace}`);
}
