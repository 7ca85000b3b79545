import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { labAvailable, labLogin, publicBusybox, runLab, startLab } from "@podferry/lab";
import { shell, waitUntil } from "@podferry/testkit";
import { inFullMatrix } from "@podferry/testkit/matrix";
import { RunningCommand } from "@podferry/testkit/run-command";
import { startNode } from "@podferry/testkit/test-node";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";

const example = (name) => parse(readFileSync(new URL(`../../../examples/${name}.yaml`, import.meta.url), "utf8"));

const mounted = { volumeMounts: [{ name: "shared", mountPath: "/shared" }] };
const jobWithSidecar = (more) => ({
  apiVersion: "batch/v1",
  kind: "Job",
  metadata: { name: "with-sidecar" },
  spec: {
    backoffLimit: 0,
    template: {
      spec: {
        restartPolicy: "Never",
        volumes: [{ name: "shared", emptyDir: {} }],
        initContainers: [
          shell("proxy", "trap 'exit 0' TERM; sleep 1; echo ready >/shared/up; while :; do sleep 0.2; done", {
            ...mounted,
            restartPolicy: "Always",
            startupProbe: {
              exec: { command: ["cat", "/shared/up"] },
              periodSeconds: 1,
              timeoutSeconds: 20,
              failureThreshold: 100,
            },
          }),
        ],
        containers: [shell("work", "cat /shared/up", mounted)],
        ...more,
      },
    },
  },
});

const OUTCOMES = {
  "hello-world": { phase: "Succeeded", first: 0, second: 0, english: 0, french: 0, italian: 0 },
  "one-container-fails": { phase: "Failed", first: 0, second: 0, fails: 1, succeeds: 0, "succeeds-later": 0 },
  "with-sidecar": { phase: "Succeeded", proxy: 0, work: 0 },
};

function outcomeOf({ status }) {
  const containers = [...(status.initContainerStatuses ?? []), ...status.containerStatuses];
  return {
    phase: status.phase,
    ...Object.fromEntries(containers.map(({ name, state }) => [name, state.terminated?.exitCode])),
  };
}

async function configFor(type) {
  const [lab, images] = await Promise.all([startLab(type), startLab("images")]);
  const ssh = labLogin(lab);
  return { backend: { type, ssh, workDir: `${lab("LAB_SSH_WORKDIR")}/podferry` }, images: publicBusybox(images) };
}

const isAvailable = labAvailable("podferry on batch systems", "slurm", "htcondor", "images", "cluster");

describe.runIf(isAvailable).concurrent.each(["slurm", ...inFullMatrix("htcondor")])("on %s", (type) => {
  let dir;
  let node;
  let jobsDir;
  beforeAll(async () => {
    const config = await configFor(type);
    jobsDir = `${config.backend.workDir}/jobs`;
    dir = mkdtempSync(join(tmpdir(), "batch-e2e-"));
    writeFileSync(join(dir, "config.json"), JSON.stringify({ ...config, stateDir: "state" }));
    node = await startNode({ config: { ...config, backend: { ...config.backend, queryIntervalSeconds: 1 } } });
  });
  afterAll(async () => {
    await node?.cleanUp();
    rmSync(dir, { recursive: true, force: true });
  });

  test.each([example("hello-world"), example("one-container-fails"), jobWithSidecar()])(
    "podferry run gives the kubelet's result for $metadata.name",
    async (manifest) => {
      const args = ["run", "-", "--config", "config.json", "-o", "json"];
      const { exitCode, stdout, stderr } = await new RunningCommand(args, { cwd: dir, input: JSON.stringify(manifest) })
        .ended;
      const expected = OUTCOMES[manifest.metadata.name];
      expect(stderr).toMatch(/\[english\] Hello, world|\[succeeds-later\] succeeding later|\[work\] ready/);
      expect(outcomeOf(JSON.parse(stdout))).toEqual(expected);
      expect(exitCode).toBe(expected.phase === "Succeeded" ? 0 : 1);
    },
  );

  test("the virtual node gives the kubelet's results, and neither a SIGKILL of it nor a lost state directory runs anything twice", async () => {
    const names = ["hello-world", "one-container-fails"];
    for (const name of names) await node.createPod(name, example(name).spec);
    await node.kubectl(["apply", "-f", "-"], { input: JSON.stringify(jobWithSidecar({ nodeName: node.nodeName })) });
    await node.waitForPod("hello-world", ({ status }) => status.startTime);
    await node.restart();
    await node.waitForPod("one-container-fails", ({ status }) => status.phase !== "Pending");
    await node.restart();

    for (const name of names)
      expect(outcomeOf(await node.waitForPod(name, OUTCOMES[name].phase))).toEqual(OUTCOMES[name]);
    expect(await node.logs("hello-world", { container: "french" })).toBe("Bonjour, le monde\n");
    await waitUntil("the Job", async () => (await node.kubectl(["get", "job", "with-sidecar"])).includes("Complete"));
    expect((await node.listPods("job-name=with-sidecar")).map(outcomeOf)).toEqual([OUTCOMES["with-sidecar"]]);

    const script = "trap 'exit 7' TERM; while :; do sleep 0.2; done";
    const waiting = { terminationGracePeriodSeconds: 60, containers: [shell("app", script)] };
    await node.createPod("waits", waiting, { finalizers: ["example.org/hold"] });
    const unwanted = await node.createPod("unwanted", waiting);
    await Promise.all(["waits", "unwanted"].map((name) => node.waitForPod(name, "Running")));
    // An update takes the job past the revision that a pod begins with.
    await node.kubectl(["label", "pod", "waits", "updated=yes"]);
    await node.kill();
    const { ownerId } = JSON.parse(readFileSync(join(node.stateDir, "owner.json"), "utf8"));
    const unwantedDir = join(jobsDir, ownerId, unwanted.metadata.uid);
    expect(existsSync(unwantedDir)).toBe(true);
    rmSync(node.stateDir, { recursive: true });
    await node.cluster.api("DELETE", node.path("pods/unwanted"), { gracePeriodSeconds: 0 });
    const lease = `/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/${node.nodeName}`;
    await node.cluster.api("PATCH", lease, { spec: { leaseDurationSeconds: 1 } });
    await node.start();

    const queue =
      type === "slurm" ? ["squeue", "-h", "-t", "PD,R", "-o", "%j"] : ["condor_q", "-allusers", "-af", "PodferryPod"];
    const isQueued = async (uid) => (await runLab(type, "run", ...queue)).includes(uid);
    await waitUntil(
      "the unwanted job to go",
      async () => !existsSync(unwantedDir) && !(await isQueued(unwanted.metadata.uid)),
    );
    expect(await isQueued((await node.getPod("waits")).metadata.uid)).toBe(true);
    expect(await node.logs("hello-world", { container: "french" })).toBe("Bonjour, le monde\n");
    await waitUntil("the job's id", async () => (await node.tryKubectl(["exec", "waits", "--", "true"])).code === 0);
    expect(await node.kubectl(["exec", "-i", "waits", "--", "cat"], { input: "there and back" })).toBe(
      "there and back",
    );
    await node.cluster.api("DELETE", node.path("pods/waits"));
    expect(outcomeOf(await node.waitForPod("waits", "Failed"))).toEqual({ phase: "Failed", app: 7 });
    await node.kubectl(["patch", "pod", "waits", "--patch", '{"metadata":{"finalizers":null}}']);
  });
});
