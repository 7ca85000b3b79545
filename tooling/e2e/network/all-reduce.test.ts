import { readFileSync } from "node:fs";
import { labAvailable, labLogin, runLab, startLab } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { prepareNetworkedNode } from "@podferry/testkit/networked-node";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

describe.runIf(labAvailable("all-reduce at a site", "kubelet", "images", "site"))("gangs of an Indexed Job", () => {
  let node;
  beforeAll(async () => {
    const lab = await startLab("site");
    const workDir = `${lab("LAB_SSH_WORKDIR")}/network`;
    const backend = { type: "slurm", ssh: labLogin(lab), workDir, queryIntervalSeconds: 2 };
    node = await prepareNetworkedNode({
      config: { backend, security: { trustPods: false, allowHostNamespaces: true } },
    });
    await node.start();
  });
  afterAll(() => node?.cleanUp());

  async function apply(name) {
    const input = readFileSync(new URL(`../../../examples/all-reduce-${name}.yaml`, import.meta.url), "utf8")
      .replace(/image: \S+/, `image: ${(await startLab("images"))("LAB_REGISTRY")}/lab/all-reduce:1`)
      .replace("hostname: virtual-node", `hostname: ${node.nodeName}`);
    await node.kubectl(["apply", "-f", "-"], { input });
    return input;
  }

  test.each(["gloo", "mpi"])("examples/all-reduce-%s.yaml sums across both compute nodes", async (name) => {
    const printed = /^#\s+(4 ranks.*)/m.exec(await apply(name))[1];
    const pods = await eventually(async () => {
      const all = await node.listPods(`job-name=${name}`);
      expect(all.filter(({ status }) => /Succeeded|Failed/.test(status.phase)).length).toBeGreaterThanOrEqual(4);
      return all;
    }, 400_000);
    for (const { metadata } of pods) expect(await node.logs(metadata.name)).toContain(printed);
    const [jobId, ...others] = new Set(pods.map(({ metadata }) => metadata.annotations["podferry.io/job-id"]));
    const machines = await runLab("site", "run", "sacct", "-X", "-n", "-P", "-o", "NodeList", "-j", jobId);
    expect([machines, others]).toEqual(["c[1-2]\n", []]);
  });

  test("the Node has the site's capacity, and the metrics have the namespace's wait", async () => {
    const { status } = JSON.parse(await node.kubectl(["get", "node", node.nodeName, "-o", "json"]));
    expect(status.capacity).toMatchObject({ cpu: "128", memory: "256Gi", "nvidia.com/gpu": "4" });
    const metrics = await node.metrics();
    expect(metrics).toContain(`podferry_queue_starts_total{namespace="${node.namespace}"} 8\n`);
  });

  test("a partition that is drained shows as a condition", async () => {
    const set = (state) => runLab("site", "run", "scontrol", "update", "partition=grace", `state=${state}`);
    await set("drain");
    try {
      await node.restart();
      const { status } = JSON.parse(await node.kubectl(["get", "node", node.nodeName, "-o", "json"]));
      const condition = status.conditions.find(({ type }) => type === "PartitionUnavailable");
      expect(condition).toMatchObject({ status: "True", message: "partition grace is drained" });
    } finally {
      await set("up");
    }
  });
});
