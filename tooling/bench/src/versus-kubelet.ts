// Arguments, such as `local`, choose among the cases.

import { randomBytes } from "node:crypto";
import { startLab } from "@podferry/lab";
import { Cluster } from "@podferry/testkit/cluster";
import { TestNamespace } from "@podferry/testkit/test-namespace";
import { startNode, type TestNodeOptions } from "@podferry/testkit/test-node";
import { compare, type Side } from "./measure.ts";
import { timePods } from "./time-cluster-pods.ts";

const NOBODY = 65534;
const BURST = Number(process.env.BENCH_BURST ?? 100);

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
