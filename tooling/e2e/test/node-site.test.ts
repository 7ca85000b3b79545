import { once } from "node:events";
import { createServer } from "node:net";
import { findOwnIp } from "@podferry/core/driver";
import { labAvailable, simulateSlurm } from "@podferry/lab";
import { shell, waitUntil } from "@podferry/testkit";
import { PODFERRY_MAIN } from "@podferry/testkit/run-command";
import { tryProgram } from "@podferry/testkit/run-program";
import { startNode, TestNode } from "@podferry/testkit/test-node";
import { describe, expect, test } from "vitest";

describe.runIf(labAvailable("podferry node and its site", "cluster")).concurrent("podferry node and its site", () => {
  test("a pod shows its job's id, and a scheduler's outage shows on the Node without harming the pod", async () => {
    const slurm = await simulateSlurm();
    const site = { setup: slurm.setup, workDir: `${slurm.dir}/work`, nodePath: process.execPath };
    const node = await startNode({
      config: { backend: { type: "slurm", launcher: "plain", queryIntervalSeconds: 1, ...site } },
    });
    const standing = async (unreachable) => {
      const { spec, status } = await node.cluster.api("GET", `/api/v1/nodes/${node.nodeName}`);
      const conditions = Object.fromEntries(status.conditions.map((condition) => [condition.type, condition]));
      const taints = spec.taints.map(({ key }) => key);
      return conditions.BackendUnreachable.status === unreachable && { conditions, taints, capacity: status.capacity };
    };
    try {
      await node.createPod("queued", { containers: [shell("app", "true")] });
      const { metadata } = await node.waitForPod("queued", (pod) => pod.metadata.annotations);
      expect(metadata.annotations["podferry.io/job-id"]).toMatch(/^\d+$/);

      await slurm.setFault("down");
      const during = await waitUntil("the condition", () => standing("True"));
      expect(during.conditions.BackendUnreachable.message).toContain("Unable to contact slurm controller");
      expect(during.conditions.Ready.status).toBe("True");
      expect(during.taints).toContain("podferry.io/backend-unreachable");
      expect(during.capacity.cpu).toMatch(/^[1-9]/);

      await slurm.setFault(undefined);
      expect((await waitUntil("recovery", () => standing("False"))).taints).not.toContain(
        "podferry.io/backend-unreachable",
      );
      expect((await node.getPod("queued")).status.phase).toBe("Pending");
      expect(await slurm.calls("sbatch")).toBe(1);
    } finally {
      await slurm.setFault(undefined);
      await node.cleanUp().finally(() => slurm.remove());
    }
  });

  test("doctor checks the chart's access, and dials the API address from inside a pod, which is given that address", async () => {
    const server = createServer((socket) => socket.destroy());
    await once(server.listen(0, findOwnIp()), "listening");
    const apiAddressForPods = `${findOwnIp()}:${server.address().port}`;
    const node = await TestNode.prepare({ config: { node: { apiAddressForPods } } });
    const doctor = () => tryProgram(process.execPath, [PODFERRY_MAIN, "doctor", "--config", node.configFile]);
    try {
      const [good] = await Promise.all([doctor(), node.start()]);
      expect(good.stdout).toMatch(/^ok +cluster permissions/m);
      expect(good.stdout).toContain(`a pod connected to ${apiAddressForPods}`);
      await node.createPod("told", {
        containers: [shell("app", "echo $KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT")],
      });
      await node.waitForPod("told", "Succeeded");
      expect(await node.logs("told")).toBe(`${apiAddressForPods}\n`);

      server.close();
      await node.writeConfig({ node: { apiAddressForPods, tls: { csr: {} } } });
      const bad = await doctor();
      expect(bad).toMatchObject({
        code: 1,
        stdout: expect.stringContaining(`a pod cannot connect to ${apiAddressForPods}`),
      });
      expect(bad.stdout).toMatch(/^failed +cluster permissions: may not create certificatesigningrequests/m);
    } finally {
      server.close();
      await node.writeConfig({ node: { apiAddressForPods } });
      await node.cleanUp();
    }
  });
});
