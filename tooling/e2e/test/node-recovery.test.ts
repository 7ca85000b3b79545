import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { labAvailable, runLab } from "@podferry/lab";
import { shell, waitUntil } from "@podferry/testkit";
import { Cluster } from "@podferry/testkit/cluster";
import { RunningCommand } from "@podferry/testkit/run-command";
import { tryProgram } from "@podferry/testkit/run-program";
import { TestNode } from "@podferry/testkit/test-node";
import { describe, expect, test } from "vitest";
import { ApiProxy } from "../src/api-proxy.ts";

/** Runs `body` with a node behind a proxy, whose pods record their starts in a directory that the test shares. */
async function withNode(body, { target = "cluster", sections = {} } = {}) {
  const cluster = await Cluster.start(target);
  const proxy = await ApiProxy.start(cluster);
  const node = await TestNode.prepare({ cluster, server: proxy.url, chartValues: { network: { enabled: false } } });
  const shared = join(node.dir, "shared");
  await mkdir(shared);
  const config = { security: { allowedHostPaths: [shared] }, ...sections };
  await node.writeConfig(config);
  const world = {
    node,
    proxy,
    config,
    volumes: [{ name: "shared", hostPath: { path: shared } }],
    container: (name, script, more) =>
      shell(name, `echo started >>/shared/${name}; ${script}`, {
        volumeMounts: [{ name: "shared", mountPath: "/shared" }],
        ...more,
      }),
    waiter: (name, exitCode) =>
      world.container(
        name,
        `until [ -e /shared/${name}.go ]; do sleep 0.2; done; : >/shared/${name}.done; exit ${exitCode}`,
      ),
    async startWaiter(name, exitCode = 0) {
      const pod = await node.createPod(name, { volumes: world.volumes, containers: [world.waiter(name, exitCode)] });
      await node.waitForPod(name, "Ready");
      return pod;
    },
    async release(name) {
      await writeFile(join(shared, `${name}.go`), "");
      await waitUntil(`${name} to end`, () => readFile(join(shared, `${name}.done`)));
    },
    starts: async (name) => (await readFile(join(shared, name), "utf8")).split("\n").length - 1,
    reached: (pod, phase) =>
      waitUntil(phase, () => node.output.includes(`"uid":"${pod.metadata.uid}","phase":"${phase}"`)),
  };
  try {
    await node.start();
    await body(world);
  } finally {
    proxy.faultFor = () => undefined;
    await node.cleanUp().finally(() => proxy.close());
  }
}

describe.runIf(labAvailable("podferry node under faults", "cluster")).concurrent("podferry node under faults", () => {
  test("after kill -9 it adopts its pods, catches up with deletes, and runs nothing twice", () =>
    withNode(async ({ node, volumes, container, waiter, startWaiter, release, starts, reached }) => {
      const startupProbe = { exec: { command: ["true"] }, periodSeconds: 1, timeoutSeconds: 30 };
      await node.createPod("beside", {
        volumes,
        restartPolicy: "OnFailure",
        initContainers: [
          container("init", "true"),
          container("sidecar", "sleep 600", { restartPolicy: "Always", startupProbe }),
        ],
        containers: [
          container(
            "app",
            "[ -e /shared/crash.done ] && exit; until [ -e /shared/crash.go ]; do sleep 0.2; done; : >/shared/crash.done; exit 1",
          ),
        ],
      });
      const [orphan] = await Promise.all([
        startWaiter("orphan"),
        startWaiter("ends-unseen", 7),
        startWaiter("deleted"),
        node.waitForPod("beside", "Ready"),
      ]);
      const burst = ["b0", "b1", "b2", "b3", "b4", "b5"];
      for (const name of burst) await node.createPod(name, { volumes, containers: [container(name, "true")] });
      await node.kill();

      await release("ends-unseen");
      await node.cluster.api("DELETE", node.path("pods/deleted"));
      await node.cluster.api("DELETE", node.path("pods/orphan"), { gracePeriodSeconds: 0 });
      await node.createPod("late", { volumes, containers: [waiter("late", 0)] });
      await node.start();

      const { status } = await node.waitForPod("ends-unseen", "Failed");
      expect(status.containerStatuses[0].state.terminated.exitCode).toBe(7);
      await Promise.all([release("crash"), release("late"), node.waitForPodGone("deleted"), reached(orphan, "Failed")]);
      expect((await node.waitForPod("beside", "Succeeded")).status.containerStatuses[0].restartCount).toBe(1);
      for (const name of [...burst, "late"]) await node.waitForPod(name, "Succeeded");
      for (const name of [...burst, "late", "init", "sidecar", "ends-unseen", "deleted"])
        expect([name, await starts(name)]).toEqual([name, 1]);
      expect(await starts("app")).toBe(2);
    }));

  test("a second daemon for the name is refused; after the Lease expires it takes over, and ends the pods that it cannot adopt", () =>
    withNode(async ({ node, config, startWaiter, starts }) => {
      const { uid } = (await startWaiter("job")).metadata;
      const file = join(node.dir, "second.json");
      await node.writeConfig({ ...config, stateDir: join(node.dir, "second") }, file);
      const rival = new RunningCommand(["node", "--config", file]);
      expect((await rival.ended).exitCode).toBe(2);
      expect(rival.output).toContain(`is acting as node "${node.nodeName}"`);

      const lease = `/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/${node.nodeName}`;
      const holderIdentity = `${(await node.cluster.api("GET", lease)).spec.holderIdentity}-usurper`;
      await node.cluster.api("PATCH", lease, { spec: { holderIdentity, leaseDurationSeconds: 2 } });
      expect((await node.daemon.ended).exitCode).toBe(2);
      const runs = async () => (await tryProgram("pgrep", ["-f", `podferry-shim:.*:${uid}`])).code === 0;
      expect(await runs()).toBe(true);
      await rename(file, node.configFile);
      await node.start();
      expect((await node.waitForPod("job", "Failed")).status).toMatchObject({
        reason: "PodLost",
        containerStatuses: [{ state: { terminated: { reason: "ContainerStatusUnknown" } } }],
      });
      await waitUntil("its container to go", async () => !(await runs()));
      expect(await starts("job")).toBe(1);
    }));

  test("pods lose the default limit on an outage but keep their own, and roles without the verb hold no pod back", () =>
    withNode(async ({ node, volumes, waiter, startWaiter }) => {
      const key = "node.kubernetes.io/unreachable";
      const tolerations = [{ key, operator: "Exists", effect: "NoExecute", tolerationSeconds: 600 }];
      await node.createPod("limited", { volumes, tolerations, containers: [waiter("limited", 0)] });
      await Promise.all([startWaiter("kept"), node.waitForPod("limited", "Ready")]);
      const limitsOf = async (name) => (await node.getPod(name)).spec.tolerations.map((it) => it.tolerationSeconds);
      expect(await limitsOf("kept")).toEqual([undefined, undefined]);
      expect(await limitsOf("limited")).toEqual([600, undefined]);

      const role = `/apis/rbac.authorization.k8s.io/v1/clusterroles/podferry:${node.nodeName}:pods`;
      const { rules } = await node.cluster.api("GET", role);
      rules.find(({ resources }) => resources[0] === "pods").verbs = ["delete"];
      await node.cluster.api("PATCH", role, { rules });
      const resourceAttributes = { verb: "patch", resource: "pods", namespace: node.namespace };
      const spec = { user: `system:serviceaccount:${node.namespace}:${node.nodeName}`, resourceAttributes };
      const review = () => node.cluster.api("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec });
      await waitUntil("the old roles", async () => !(await review()).status.allowed);
      await startWaiter("exposed");
      expect(await limitsOf("exposed")).toEqual([300, 300]);
      expect(node.output).toContain("an outage of the node would evict it");
    }));

  test("throttling, conflicts, lost answers and expired watches lose no final status", () =>
    withNode(async ({ node, proxy, startWaiter, release, starts, reached }) => {
      const [, missed] = await Promise.all([startWaiter("job", 5), startWaiter("missed")]);
      const faults = [
        { status: 429, headers: { "retry-after": "1" } },
        { status: 409 },
        { status: 500 },
        "lose-answer",
      ];
      proxy.faultFor = (request) => (request.includes("/pods/job/status") ? faults.shift() : undefined);
      await release("job");
      expect((await node.waitForPod("job", "Failed")).status.containerStatuses[0].state.terminated.exitCode).toBe(5);
      expect(faults).toEqual([]);

      // The pod's delete and its namesake's create are learnt from a list alone.
      proxy.faultFor = (request) => (request.startsWith("GET /api/v1/pods") ? { status: 503 } : undefined);
      proxy.cutConnections();
      await node.cluster.api("DELETE", node.path("pods/missed"), { gracePeriodSeconds: 0 });
      await node.createPod("missed", { containers: [shell("app", "true")] });
      proxy.faultFor = (request) => (/^GET \/api\/v1\/pods.*watch=1/.test(request) ? "expired" : undefined);
      await Promise.all([node.waitForPod("missed", "Succeeded"), reached(missed, "Failed")]);
      expect(await starts("job")).toBe(1);
    }));

  test("only used objects are watched, tokens are renewed, and idle pods cause no write, even after a restart", () =>
    withNode(async ({ node, proxy, startWaiter }) => {
      // The API server grants no token for less than ten minutes, so the answer is made to say two seconds.
      const expirationTimestamp = () => new Date(Date.now() + 2000).toISOString();
      const rewrite = (body) => body.replace(/("expirationTimestamp": ?)"[^"]+"/, `$1"${expirationTimestamp()}"`);
      proxy.faultFor = (request) => (request.endsWith("/token") ? { rewrite } : undefined);
      const script =
        'f=/var/run/secrets/kubernetes.io/serviceaccount/token; t=$(cat $f); while [ "$(cat $f)" = "$t" ]; do sleep 0.2; done; test -s $f';
      await node.createPod("renewed", { containers: [shell("app", script)] });
      await node.waitForPod("renewed", "Succeeded");
      proxy.faultFor = () => undefined;

      await startWaiter("idle");
      await waitUntil("its events", async () => (await node.events("idle")).some(({ reason }) => reason === "Started"));
      const from = proxy.requests.length;
      await node.restart();
      await waitUntil("a new token", () => proxy.requests.slice(from).some((request) => request.endsWith("/token")));
      // Two renewals of the Lease leave the daemon time to write, at whatever speed it runs.
      const renewals = () => proxy.requests.slice(from).filter((request) => /^PUT .*\/leases\//.test(request));
      await waitUntil("two renewals", () => renewals().length >= 2);
      expect(proxy.requests.slice(from).filter((request) => /^(?!GET).*\/(pods|events)/.test(request))).toEqual([]);
      const read = proxy.requests
        .filter((it) => /configmaps|secrets/.test(it))
        .map((it) => /metadata\.name=([^&]+)/.exec(it)?.[1]);
      expect(new Set(read)).toEqual(new Set(["kube-root-ca.crt", "extension-apiserver-authentication"]));
    }));

  test("the Node comes back when deleted, corrects a wrong condition, and follows a changed config", () =>
    withNode(
      async ({ node }) => {
        const path = `/api/v1/nodes/${node.nodeName}`;
        const get = () => node.cluster.api("GET", path);
        const { uid } = (await get()).metadata;
        await node.cluster.api("DELETE", path);
        await waitUntil("a new Node", async () => (await get()).metadata.uid !== uid);
        await node.cluster.api("PATCH", `${path}/status`, {
          status: { conditions: [{ type: "Ready", status: "Unknown" }] },
        });
        await waitUntil(
          "Ready",
          async () => (await get()).status.conditions.find(({ type }) => type === "Ready").status === "True",
        );

        await node.kubectl(["taint", "node", node.nodeName, "admins=yes:NoSchedule"]);
        await node.writeConfig({ node: { labels: { new: "yes" }, taints: [] } });
        await node.kill("SIGTERM");
        expect((await node.daemon.ended).exitCode).toBe(0);
        await node.start();
        const { metadata, spec, status } = await get();
        expect([metadata.labels.old, metadata.labels.new, status.capacity["example.org/fpga"]]).toEqual([
          undefined,
          "yes",
          undefined,
        ]);
        expect(spec.taints.map(({ key }) => key).filter((key) => !key.startsWith("node.kubernetes.io/"))).toEqual([
          "admins",
        ]);
      },
      { sections: { node: { labels: { old: "yes" }, capacity: { "example.org/fpga": 1 } } } },
    ));

  test("a pod that ends while the API server is down gets its final status", async () => {
    const target = { service: "cluster", instance: 1 };
    try {
      await withNode(
        async ({ node, startWaiter, release, starts, reached }) => {
          const pod = await startWaiter("job", 9);
          await runLab(target, "stop-apiserver");
          await release("job");
          await reached(pod, "Failed");
          await runLab(target, "up");
          expect((await node.waitForPod("job", "Failed")).status.containerStatuses[0].state.terminated.exitCode).toBe(
            9,
          );
          await node.createPod("next", { containers: [shell("app", "true")] });
          await node.waitForPod("next", "Succeeded");
          expect(await starts("job")).toBe(1);
        },
        { target },
      );
    } finally {
      await runLab(target, "down");
    }
  }, 360_000);
});
