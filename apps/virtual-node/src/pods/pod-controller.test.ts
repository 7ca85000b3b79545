import { PassThrough } from "node:stream";
import { eventually } from "@podferry/testkit";
import { expect, test } from "vitest";
import { PodController } from "./pod-controller.ts";

const pod = (name, spec = {}, namespace = "team") => ({
  metadata: { name, namespace, uid: name, resourceVersion: "1" },
  spec: { restartPolicy: "Always", containers: [{ name: "app" }], tolerations: [{ operator: "Exists" }], ...spec },
});

async function running(pods, onTestFinished) {
  const watches = { "/api/v1/pods": new PassThrough(), "/api/v1/services": new PassThrough() };
  const api = {
    get: async (path) => ({ metadata: { resourceVersion: "1" }, items: path.startsWith("/api/v1/pods") ? pods : [] }),
    stream: async (path) => watches[path.split("?")[0]],
    patch: async (path) => pods.find(({ metadata }) => path.includes(`/pods/${metadata.name}/`)),
  };
  const calls = [];
  let notify;
  const provider = {
    capabilities: { supports: [] },
    watch: (listener) => {
      notify = listener;
      return () => {};
    },
    create: async (input) => {
      notify({ type: "status", pod: { ...input.pod.metadata, status: { phase: "Running" } } });
      return { outcome: "accepted" };
    },
    update: async (input) => calls.push(`${input.pod.metadata.name} ${input.serviceEnv.DB_SERVICE_HOST}`),
    delete: async (uid) => notify({ type: "status", pod: { uid, status: { phase: "Failed" } } }),
    forget: async (uid) => {
      calls.push(`forget ${uid}`);
      notify({ type: "forgotten", uid });
    },
  };
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const log = { info: () => {}, warn: ({ error }) => calls.push(error) };
  const options = { api, provider, nodeName: "n", node: () => ({}), mayAct: () => true, log, signal: stop.signal };
  const controller = new PodController(options);
  void controller.start();
  const settled = (check) =>
    eventually(() => {
      check();
      expect(controller.toProvider.depth).toBe(0);
    });
  await settled(() => expect(controller.table.all().filter(({ accepted }) => accepted)).toHaveLength(pods.length));
  const send = (resource, type, object) =>
    watches[`/api/v1/${resource}`].write(`${JSON.stringify({ type, object })}\n`);
  return { table: controller.table, calls, send, settled };
}

test("a Service's change reaches only the linked pods that may still start a container", async ({ onTestFinished }) => {
  const pods = [
    pod("restarts"),
    pod("sidecar", { restartPolicy: "Never", initContainers: [{ name: "proxy", restartPolicy: "Always" }] }),
    pod("once", { restartPolicy: "Never" }),
    pod("unlinked", { enableServiceLinks: false }),
    pod("elsewhere", {}, "other"),
  ];
  const { calls, send, settled } = await running(pods, onTestFinished);
  const service = {
    metadata: { namespace: "team", name: "db" },
    spec: { clusterIP: "10.0.0.9", ports: [{ port: 1 }] },
  };
  send("services", "ADDED", service);
  await settled(() => expect(calls.toSorted()).toEqual(["restarts 10.0.0.9", "sidecar 10.0.0.9"]));
  send("services", "DELETED", service);
  await settled(() => expect(calls.slice(2).sort()).toEqual(["restarts undefined", "sidecar undefined"]));
});

test("a pod that the API server drops is stopped and forgotten", async ({ onTestFinished }) => {
  const { table, calls, send, settled } = await running([pod("dropped")], onTestFinished);
  send("pods", "DELETED", pod("dropped"));
  await settled(() => expect(calls).toEqual(["forget dropped"]));
  expect([table.find("team", "dropped"), table.podOf("dropped")]).toEqual([undefined, undefined]);
});
