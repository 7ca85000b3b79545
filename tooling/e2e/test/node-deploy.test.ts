import { randomBytes } from "node:crypto";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { canRun, labAvailable, startLab } from "@podferry/lab";
import { waitUntil } from "@podferry/testkit";
import { CHART, helm } from "@podferry/testkit/chart";
import { Cluster } from "@podferry/testkit/cluster";
import { runProgram, tryProgram } from "@podferry/testkit/run-program";
import { TestNamespace } from "@podferry/testkit/test-namespace";
import { describe, expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const unique = () => `deploy-${randomBytes(4).toString("hex")}`;

describe.runIf(labAvailable("the Helm chart", "cluster")).concurrent("the Helm chart", () => {
  test("installs under the restricted pod standard, and grants no more than its node needs", async () => {
    const cluster = await Cluster.start();
    const name = unique();
    const space = new TestNamespace(cluster, name, name);
    await space.createNamespace();
    await space.kubectl(["label", "namespace", name, "pod-security.kubernetes.io/enforce=restricted"]);
    const values = {
      config: { backend: { type: "docker" } },
      existingSecret: "ssh",
      rbac: { podNamespaces: [name] },
      daemon: { image: "podferry:test" },
    };
    try {
      await helm(cluster, ["install", name, CHART, "--namespace", name, "--values", "-"], values);
      const [pod] = await waitUntil(
        "the daemon's pod",
        async () => (await space.listPods()).length > 0 && space.listPods(),
      );
      expect(pod.spec.volumes).toContainEqual({
        name: "state",
        persistentVolumeClaim: { claimName: `state-${name}-0` },
      });
      const may = async (verb, resource, more) => {
        const spec = { user: `system:serviceaccount:${name}:${name}`, resourceAttributes: { verb, resource, ...more } };
        return (await cluster.api("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec })).status
          .allowed;
      };
      expect(await may("watch", "secrets", { namespace: name })).toBe(true);
      expect(await may("watch", "secrets", { namespace: "kube-system" })).toBe(false);
      expect(await may("patch", "nodes", { name })).toBe(true);
      expect(await may("patch", "nodes", { name: "another" })).toBe(false);
      expect(await may("create", "pods", { namespace: name })).toBe(true);
      expect(await may("create", "pods", { namespace: "default" })).toBe(false);
    } finally {
      await helm(cluster, ["uninstall", name, "--namespace", name, "--ignore-not-found"]);
      await cluster.api("DELETE", `/api/v1/namespaces/${name}`);
    }
  });

  test.each([
    [{}, "config.backend.type is required"],
    [{ config: { backend: { type: "slurm" } } }, "daemon.image is required"],
    [{ deamon: {} }, "deamon"],
  ])("refuses the values %j", async (values, message) => {
    await expect(helm(await Cluster.start(), ["template", "x", CHART, "--values", "-"], values)).rejects.toThrow(
      message,
    );
  });
});

// No registry is reachable, so the base image is this machine's Node and GNU tools on the lab's busybox.
const BUILD_IMAGE = `cd "$1"; mkdir -p base/root/usr/local/bin base/root/usr/bin; cp "$2" base/root/usr/local/bin/node
tools=$(for tool in flock env split; do command -v $tool; done); cp $tools base/root/usr/bin/
for program in "$2" $tools; do ldd "$program"; done | grep -o '/[^ ]*' | sort -u | xargs cp -L --parents -t base/root
docker create --name "$3" busybox:1.36 >/dev/null; docker export "$3" >base.tar; docker rm "$3"; tar -C base/root -rf base.tar .
docker import base.tar "$3:base"
tar -C "$0" -c deploy/Dockerfile package.json LICENSE apps/cli/dist | docker build --network none -f deploy/Dockerfile --build-arg BASE_IMAGE="$3:base" -t "$3:built" -`;

describe.runIf(labAvailable("the Dockerfile", "docker")).concurrent("the Dockerfile", () => {
  test("gives an image in which podferry runs a pod, as an ordinary user on a read-only root", async () => {
    const env = { DOCKER_HOST: (await startLab("docker"))("DOCKER_HOST") };
    const [name, dir] = [unique(), await mkdtemp(join(tmpdir(), "podferry-image-"))];
    try {
      await runProgram("sh", ["-ec", BUILD_IMAGE, ROOT, dir, process.execPath, name], { env });
      const pod = {
        apiVersion: "v1",
        kind: "Pod",
        metadata: { name: "who", annotations: { "podferry.io/host-programs": "true" } },
        spec: { restartPolicy: "Never", containers: [{ name: "app", image: "busybox:1.36", command: ["id", "-u"] }] },
      };
      const args = [
        "run",
        "--rm",
        "-i",
        "--read-only",
        "--tmpfs",
        "/tmp",
        "--network",
        "none",
        `${name}:built`,
        "run",
        "-",
      ];
      expect(await tryProgram("docker", args, { env, input: JSON.stringify(pod) })).toMatchObject({
        code: 0,
        stderr: expect.stringContaining("[app] 1000"),
      });
    } finally {
      await tryProgram("docker", ["rmi", `${name}:built`, `${name}:base`], { env });
      await rm(dir, { recursive: true });
    }
  });
});

const analyzer = await tryProgram("sh", [
  "-c",
  "command -v systemd-analyze || { [ $(id -u) = 0 ] && command -v apt-get; }",
]);

describe
  .runIf(canRun("the systemd units", analyzer.code === 0 ? [] : ["systemd-analyze"]))
  .concurrent("the systemd units", () => {
    test("pass systemd's own check", async () => {
      const install =
        "apt-get -qq update && apt-get -qq -o DPkg::Lock::Timeout=600 install -y --no-install-recommends systemd";
      await runProgram("sh", ["-c", `command -v systemd-analyze || { ${install}; }`]);
      const dir = join(ROOT, "deploy/systemd");
      const units = (await readdir(dir)).filter((file) => file.endsWith(".service")).map((file) => join(dir, file));
      expect(await tryProgram("systemd-analyze", ["verify", ...units])).toMatchObject({
        code: 0,
        stderr: expect.not.stringContaining("podferry"),
      });
    });
  });
