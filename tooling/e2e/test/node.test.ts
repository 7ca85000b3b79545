import { readFile } from "node:fs/promises";
import { labAvailable } from "@podferry/lab";
import { shell, waitUntil } from "@podferry/testkit";
import { startNode } from "@podferry/testkit/test-node";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";

const scratch = { volumes: [{ name: "scratch", emptyDir: {} }] };
const mounted = { volumeMounts: [{ name: "scratch", mountPath: "/scratch" }] };
const UNTIL_TERM = "trap 'exit 0' TERM; echo up; sleep 600 & wait";

describe.runIf(labAvailable("podferry node", "cluster")).concurrent("podferry node", () => {
  let node;
  beforeAll(async () => {
    const config = {
      lifecycle: { backoff: { initialSeconds: 2, maxSeconds: 300 } },
      node: { labels: { site: "lab" }, capacity: { cpu: 64, "nvidia.com/gpu": 2 } },
    };
    node = await startNode({ config });
  });
  afterAll(() => node?.cleanUp());

  const apply = (object) => node.kubectl(["apply", "-f", "-"], { input: JSON.stringify(object) });
  const columns = async (...args) => (await node.kubectl(["get", "--no-headers", ...args])).trim().split(/\s+/);
  const patch = (resource, body) => node.cluster.api("PATCH", node.path(resource), body);
  const workload = (kind, name, spec, more = {}) => ({
    apiVersion: kind === "Job" ? "batch/v1" : "apps/v1",
    kind,
    metadata: { name },
    spec: {
      ...(kind !== "Job" && { selector: { matchLabels: { app: name } } }),
      template: {
        metadata: { labels: { app: name } },
        spec: {
          nodeSelector: { "kubernetes.io/hostname": node.nodeName },
          tolerations: [{ key: "virtual-node.interlink/no-schedule", operator: "Exists" }],
          terminationGracePeriodSeconds: 5,
          ...spec,
        },
      },
      ...more,
    },
  });
  const podOf = async (app) => (await waitUntil(app, async () => (await node.listPods(`app=${app}`))[0])).metadata.name;
  const applyExample = async (name) => {
    const pod = parse(await readFile(new URL(`../../../examples/${name}.yaml`, import.meta.url), "utf8"));
    await apply({ ...pod, spec: { ...pod.spec, nodeName: node.nodeName } });
  };
  const eventOf = (pod, reason) =>
    waitUntil(reason, async () => (await node.events(pod)).find((it) => it.reason === reason));

  describe("the Node", () => {
    test("has its labels, taint, provider ID, capacity and Lease", async () => {
      const { metadata, spec, status } = await node.cluster.api("GET", `/api/v1/nodes/${node.nodeName}`);
      expect(metadata.labels).toMatchObject({
        site: "lab",
        "virtual-node.interlink/type": "virtual-kubelet",
        "node.kubernetes.io/exclude-from-external-load-balancers": "true",
      });
      expect(spec.providerID).toBe(`podferry://${node.nodeName}`);
      expect(spec.taints).toContainEqual({
        key: "virtual-node.interlink/no-schedule",
        value: "true",
        effect: "NoSchedule",
      });
      expect(status.allocatable).toMatchObject({
        cpu: "64",
        "nvidia.com/gpu": "2",
        memory: expect.stringMatching(/^[1-9]/),
      });
      expect((await columns("node", node.nodeName))[1]).toBe("Ready");
      const path = `/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/${node.nodeName}`;
      const first = (await node.cluster.api("GET", path)).spec.renewTime;
      await waitUntil("a renewal", async () => (await node.cluster.api("GET", path)).spec.renewTime > first);
    });
  });

  describe("what kubectl shows", () => {
    test("hello-world completes, with logs and events", async () => {
      await applyExample("hello-world");
      await node.waitForPod("hello-world", "Succeeded");
      expect((await columns("pod", "hello-world")).slice(1, 4)).toEqual(["0/3", "Completed", "0"]);
      expect(await node.kubectl(["logs", "hello-world", "-c", "french"])).toBe("Bonjour, le monde\n");
      expect(await eventOf("hello-world", "Started")).toMatchObject({
        message: "Started container first",
        involvedObject: { fieldPath: "spec.initContainers{first}" },
      });
    });

    test("one-container-fails ends Failed, and each container keeps its exit code", async () => {
      await applyExample("one-container-fails");
      const { status } = await node.waitForPod("one-container-fails", "Failed");
      expect(status.containerStatuses.map(({ state }) => state.terminated.exitCode)).toEqual([1, 0, 0]);
      expect((await columns("pod", "one-container-fails"))[2]).toBe("Error");
    });

    test("a Job with a sidecar is scheduled here and completes", async () => {
      const initContainers = [shell("proxy", "sleep 600", { restartPolicy: "Always" })];
      await apply(
        workload("Job", "job", { restartPolicy: "Never", initContainers, containers: [shell("app", "true")] }),
      );
      await node.waitForPod(await podOf("job"), "Succeeded");
      await node.kubectl(["wait", "job/job", "--for=condition=Complete", "--timeout=120s"]);
      expect((await columns("pod", "-l", "app=job")).slice(1, 4)).toEqual(["0/2", "Completed", "0"]);
    });

    test("a crashing Deployment backs off, and its last run's log is there", async () => {
      await apply(workload("Deployment", "crash", { containers: [shell("app", "echo boom; exit 3")] }));
      const name = await podOf("crash");
      const { status } = await node.waitForPod(name, ({ status }) => {
        const [app] = status.containerStatuses ?? [];
        return app?.restartCount >= 3 && app.state.waiting;
      });
      expect(status).toMatchObject({
        phase: "Running",
        containerStatuses: [{ lastState: { terminated: { exitCode: 3 } } }],
      });
      await waitUntil("CrashLoopBackOff", async () => (await columns("pod", name))[2] === "CrashLoopBackOff");
      expect(await node.kubectl(["logs", name, "--previous"])).toBe("boom\n");
      await waitUntil("one counted event", async () => (await eventOf(name, "Started")).count >= 3);
    });

    test("in a Never pod, a sidecar that crashes before its startup probe passes is restarted, then the app runs", async () => {
      const script = "[ -e /scratch/crashed ] || { touch /scratch/crashed; exit 1; }; touch /scratch/up; sleep 600";
      const startupProbe = {
        exec: { command: ["test", "-e", "/scratch/up"] },
        periodSeconds: 1,
        timeoutSeconds: 60,
        failureThreshold: 900,
      };
      await node.createPod("sidecar", {
        ...scratch,
        initContainers: [shell("proxy", script, { ...mounted, restartPolicy: "Always", startupProbe })],
        containers: [shell("app", "test -e /scratch/up", mounted)],
      });
      expect((await node.waitForPod("sidecar", "Succeeded")).status.initContainerStatuses[0].restartCount).toBe(1);
    });

    test("logs take tail, limit-bytes, timestamps, since and follow", async () => {
      await node.createPod("talk", {
        containers: [shell("app", "seq 5; trap 'echo bye; exit' TERM; echo 6; sleep 600 & wait")],
      });
      await waitUntil("output", async () => (await node.logs("talk")).endsWith("6\n"));
      expect(await node.kubectl(["logs", "talk", "--tail=2", "--limit-bytes=3"])).toBe("5\n6");
      expect(await node.logs("talk", { tailLines: "1", timestamps: "true" })).toMatch(/^\d{4}-\S+\.\d{9}Z 6\n$/);
      expect(await node.logs("talk", { sinceSeconds: "3600" })).toBe("1\n2\n3\n4\n5\n6\n");
      expect(await node.logs("talk", { sinceTime: "2999-01-01T00:00:00Z" })).toBe("");
      await expect(node.logs("talk", { previous: "true" })).rejects.toThrow(
        /previous terminated container .*app.* not found/,
      );
      const following = await node.cluster.stream("GET", node.path("pods/talk/log?follow=true&tailLines=2"));
      let followed = "";
      for await (const chunk of following) {
        followed += chunk;
        if (followed === "5\n6\n") await node.cluster.api("DELETE", node.path("pods/talk"), { gracePeriodSeconds: 60 });
      }
      expect(followed).toBe("5\n6\nbye\n");
    });
  });

  describe("refusals", () => {
    const privileged = shell("app", "true", { securityContext: { privileged: true } });

    test("a pod of its own fails, naming the field", async () => {
      await node.createPod("refused", { initContainers: [shell("init", "true")], containers: [privileged] });
      expect((await node.waitForPod("refused", "Failed")).status.message).toContain("securityContext.privileged");
      expect(await node.kubectl(["get", "pod", "refused"])).toMatch(/0\/1 +UnsupportedField /);
      await expect(node.logs("refused")).rejects.toThrow("securityContext.privileged");
    });

    test.each([
      ["Deployment", privileged, "securityContext.privileged"],
      ["DaemonSet", shell("app", "true"), "no DaemonSet pods"],
    ])("a %s's pod stays Pending with the reason, and can be deleted", async (kind, container, why) => {
      const app = `held-${kind.toLowerCase()}`;
      await apply(workload(kind, app, { containers: [container] }));
      const name = await podOf(app);
      const { status } = await node.waitForPod(name, (pod) => pod.status.reason);
      expect(status).toMatchObject({
        phase: "Pending",
        reason: "PodNotSupported",
        message: expect.stringContaining(why),
      });
      expect((await eventOf(name, "PodNotSupported")).message).toContain(why);
      expect(await node.listPods(`app=${app}`)).toHaveLength(1);
      await node.kubectl(["delete", kind, app, "--wait=false"]);
      await node.waitForPodGone(name);
    });
  });

  describe("what pods are given", () => {
    test("a token bound to the pod, the cluster's CA and service variables", async () => {
      const service = { metadata: { name: "my-db" }, spec: { ports: [{ name: "sql", port: 5432 }] } };
      const { spec } = await node.cluster.api("POST", node.path("services"), service);
      const script = `cd /var/run/secrets/kubernetes.io/serviceaccount; test -s ca.crt &&
        echo $KUBERNETES_SERVICE_PORT $MY_DB_PORT $MY_DB_SERVICE_PORT_SQL $(cat namespace) $(cat token)`;
      // As on a kubelet, a pod can overtake the watch that tells of a new Service.
      let probes = 0;
      await waitUntil("the node to know the Service", async () => {
        const name = `given-probe-${probes++}`;
        await node.createPod(name, { containers: [shell("app", "echo $MY_DB_PORT")] });
        await node.waitForPod(name, "Succeeded");
        return (await node.logs(name)).trim();
      });
      await node.createPod("given", { containers: [shell("app", script)] });
      await node.waitForPod("given", "Succeeded");
      const words = (await node.logs("given")).trim().split(" ");
      expect(words.slice(0, 4)).toEqual(["443", `tcp://${spec.clusterIP}:5432`, "5432", node.namespace]);
      const review = await node.cluster.api("POST", "/apis/authentication.k8s.io/v1/tokenreviews", {
        spec: { token: words[4] },
      });
      expect(review.status.user.extra["authentication.kubernetes.io/pod-name"]).toEqual(["given"]);
      expect(node.output).not.toContain(words[4]);
    });

    test("a pod waits for a missing ConfigMap, and then sees it and a Secret change", async () => {
      await node.cluster.api("POST", node.path("secrets"), { metadata: { name: "live" }, stringData: { b: "one" } });
      const sources = [{ configMap: { name: "live" } }, { secret: { name: "live" } }];
      const script = 'until [ "$(cat /live/a /live/b)" = twotwo ]; do sleep 0.2; done';
      await node.createPod("live", {
        volumes: [{ name: "live", projected: { sources } }],
        containers: [shell("app", script, { volumeMounts: [{ name: "live", mountPath: "/live" }] })],
      });
      expect((await eventOf("live", "FailedMount")).message).toContain('configmap "live" not found');
      await node.cluster.api("POST", node.path("configmaps"), { metadata: { name: "live" }, data: { a: "one" } });
      await node.waitForPod("live", "Running");
      await patch("configmaps/live", { data: { a: "two" } });
      await patch("secrets/live", { stringData: { b: "two" } });
      await node.waitForPod("live", "Succeeded");
    });

    test("Tekton's pattern: an annotation releases steps, which report by termination message", async () => {
      const volumeMounts = [...mounted.volumeMounts, { name: "downward", mountPath: "/tekton/downward" }];
      const step = (name, awaited) =>
        shell(
          name,
          `until [ -s ${awaited} ]; do sleep 0.2; done; printf '["${name} after %s"]' "$(cat ${awaited})" >/tekton/termination; echo ${name} >/scratch/${name}`,
          {
            volumeMounts,
            terminationMessagePath: "/tekton/termination",
          },
        );
      const items = [{ path: "ready", fieldRef: { fieldPath: "metadata.annotations['tekton.dev/ready']" } }];
      await node.createPod("task", {
        volumes: [...scratch.volumes, { name: "downward", downwardAPI: { items } }],
        containers: [step("build", "/tekton/downward/ready"), step("push", "/scratch/build")],
      });
      await node.waitForPod("task", "Ready");
      await node.kubectl(["annotate", "pod", "task", "tekton.dev/ready=READY"]);
      const { status } = await node.waitForPod("task", "Succeeded");
      expect(status.containerStatuses.map(({ state }) => state.terminated.message)).toEqual([
        '["build after READY"]',
        '["push after build"]',
      ]);
    });
  });

  describe("updates and deletes", () => {
    const running = async (name, script, spec = {}, metadata = {}) => {
      const pod = await node.createPod(name, { containers: [shell("app", script)], ...spec }, metadata);
      await node.waitForPod(name, "Running");
      await waitUntil(`${name} to be up`, async () => (await node.logs(name, { container: "app" })) === "up\n");
      return pod;
    };

    test("a new image restarts that container alone", async () => {
      await running("image", "", {
        restartPolicy: "Always",
        containers: [shell("app", UNTIL_TERM), shell("other", UNTIL_TERM)],
      });
      await node.kubectl(["set", "image", "pod/image", "app=docker.io/library/busybox:1.36"]);
      const { status } = await node.waitForPod("image", (pod) => pod.status.containerStatuses[0].restartCount === 1);
      expect(status.containerStatuses[1].restartCount).toBe(0);
    });

    test("a new image in a Never pod, whose restart the API server may refuse to show, holds back no status", async () => {
      await running("never", UNTIL_TERM, {}, { finalizers: ["example.org/hold"] });
      await node.kubectl(["set", "image", "pod/never", "app=docker.io/library/busybox:1.36"]);
      await waitUntil("a second start", async () => (await eventOf("never", "Started")).count === 2);
      await waitUntil("its trap", async () => (await node.logs("never")) === "up\n");
      await node.waitForPod("never", "Ready");
      await node.cluster.api("DELETE", node.path("pods/never"), { gracePeriodSeconds: 60 });
      expect((await node.waitForPod("never", "Succeeded")).status.containerStatuses[0].restartCount).toBe(1);
      await patch("pods/never", { metadata: { finalizers: null } });
    });

    test("a shortened deadline fails the pod", async () => {
      await running("deadline", UNTIL_TERM, { activeDeadlineSeconds: 3600 });
      await patch("pods/deadline", { spec: { activeDeadlineSeconds: 1 } });
      expect((await node.waitForPod("deadline", "Failed")).status.reason).toBe("DeadlineExceeded");
    });

    test("a readiness gate holds Ready, and its condition is kept", async () => {
      await running("gated", UNTIL_TERM, { readinessGates: [{ conditionType: "example.org/ok" }] });
      await node.waitForPod("gated", (pod) =>
        pod.status.conditions.some(({ reason }) => reason === "ReadinessGatesNotReady"),
      );
      await patch("pods/gated/status", { status: { conditions: [{ type: "example.org/ok", status: "True" }] } });
      const { conditions } = (await node.waitForPod("gated", "Ready")).status;
      expect(conditions.map(({ type, reason }) => reason ?? type)).toEqual([
        "example.org/ok",
        "PodReadyToStartContainers",
        "Initialized",
        "Ready",
        "ContainersReady",
        "PodScheduled",
      ]);
    });

    test("a second delete shortens the grace period", async () => {
      await running("stubborn", "trap '' TERM; echo up; sleep 600", {}, { finalizers: ["example.org/hold"] });
      await node.cluster.api("DELETE", node.path("pods/stubborn"), { gracePeriodSeconds: 600 });
      await eventOf("stubborn", "Killing");
      await node.cluster.api("DELETE", node.path("pods/stubborn"), { gracePeriodSeconds: 1 });
      const { status } = await node.waitForPod("stubborn", (pod) => pod.metadata.deletionGracePeriodSeconds === 0);
      expect(status).toMatchObject({
        phase: "Failed",
        containerStatuses: [{ state: { terminated: { exitCode: 137 } } }],
      });
      await patch("pods/stubborn", { metadata: { finalizers: null } });
    });

    test("an evicted pod stops gracefully, and keeps its DisruptionTarget condition", async () => {
      await running(
        "evicted",
        UNTIL_TERM,
        { terminationGracePeriodSeconds: 600 },
        { finalizers: ["example.org/hold"] },
      );
      const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name: "evicted" } };
      await node.cluster.api("POST", node.path("pods/evicted/eviction"), eviction);
      const { status } = await node.waitForPod("evicted", "Succeeded");
      expect(status.conditions).toContainEqual(expect.objectContaining({ type: "DisruptionTarget", status: "True" }));
      await patch("pods/evicted", { metadata: { finalizers: null } });
      await node.waitForPodGone("evicted");
    });

    test("a force-deleted pod is killed and forgotten, while its namesake runs untouched", async () => {
      const old = await running("namesake", "trap '' TERM; echo up; sleep 600", { terminationGracePeriodSeconds: 600 });
      await node.cluster.api("DELETE", node.path("pods/namesake"), { gracePeriodSeconds: 0 });
      await node.createPod("namesake", { containers: [shell("app", "echo new; sleep 600")] });
      await waitUntil("the old pod's end", () => node.output.includes(`"uid":"${old.metadata.uid}","phase":"Failed"`));
      expect((await node.waitForPod("namesake", "Ready")).status.containerStatuses[0].restartCount).toBe(0);
      await waitUntil("the new log", async () => (await node.logs("namesake")) === "new\n");
    });
  });
});
