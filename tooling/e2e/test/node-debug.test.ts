// What kubectl debug and workflow engines read and ask of a node, on each kind of backend.
import { labAvailable, labLogin, publicBusybox, startLab } from "@podferry/lab";
import { shell } from "@podferry/testkit";
import { inFullMatrix } from "@podferry/testkit/matrix";
import { startNode } from "@podferry/testkit/test-node";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

const UNTIL_TERM = "trap 'exit 0' TERM; echo mine >/file; sleep 600 & wait";

async function backendOf(type) {
  if (type === "local") return { type };
  const lab = await startLab(type);
  if (type === "docker") return { type, host: lab("DOCKER_HOST") };
  return { type, ssh: labLogin(lab), workDir: `${lab("LAB_SSH_WORKDIR")}/podferry`, queryIntervalSeconds: 2 };
}

const isAvailable = labAvailable("kubectl debug", "cluster", "images", "docker", "slurm");

describe.runIf(isAvailable).concurrent.each(["slurm", "docker", ...inFullMatrix("local", "htcondor")])(
  "on %s",
  (type) => {
    let node;
    beforeAll(async () => {
      node = await startNode({
        config: { backend: await backendOf(type), images: publicBusybox(await startLab("images")) },
      });
    });
    afterAll(() => node?.cleanUp());

    const debug = (pod, name, ...args) => ["debug", pod, "--image=busybox:1.36", "--quiet", "-c", name, ...args];
    const statusOf = async (pod, name, holds) => {
      const find = ({ status }) => status.ephemeralContainerStatuses?.find((it) => it.name === name && holds(it.state));
      return find(await node.waitForPod(pod, find));
    };

    test("kubectl debug sees its target, runs once, and costs the pod nothing", async () => {
      await node.createPod("debugged", { restartPolicy: "Always", containers: [shell("app", UNTIL_TERM)] });
      await node.waitForPod("debugged", "Ready");
      await node.kubectl(
        debug(
          "debugged",
          "look",
          "--profile=general",
          "--target=app",
          "--",
          "sh",
          "-c",
          "cat /proc/1/root/file; exit 3",
        ),
      );
      const ended = await statusOf("debugged", "look", (state) => state.terminated);
      expect([ended.state.terminated.exitCode, ended.ready, ended.started]).toEqual([3, false, undefined]);
      expect(await node.logs("debugged", { container: "look" })).toBe("mine\n");

      await node.kubectl(debug("debugged", "root", "--profile=sysadmin", "--", "true"));
      const refused = await statusOf("debugged", "root", (state) => state.waiting?.message);
      expect(refused.state.waiting.message).toContain("spec.ephemeralContainers[1].securityContext.privileged");

      await node.restart();
      const talk = debug(
        "debugged",
        "talk",
        "--profile=general",
        "-i",
        "--",
        "sh",
        "-c",
        "read w; echo out $w; echo err $w >&2",
      );
      // As on a kubelet, the end of input would end the attach, perhaps before the answer.
      expect(await node.tryKubectl(talk, { input: "it\n", keepsInputOpen: true })).toMatchObject({
        stdout: "out it\n",
        stderr: expect.stringContaining("err it\n"),
      });
      await node.kubectl(debug("debugged", "stays", "--profile=general", "-i", "--", "sh", "-c", UNTIL_TERM));
      await statusOf("debugged", "stays", (state) => state.running);
      const { status } = await node.waitForPod("debugged", "Ready");
      expect([...status.containerStatuses, ...status.ephemeralContainerStatuses].map((it) => it.restartCount)).toEqual([
        0, 0, 0, 0, 0,
      ]);
      await node.kubectl(["delete", "pod", "debugged"]);
    });

    test("a status has the container's resources, mounts and user", async () => {
      const resources = { limits: { memory: "64Mi" }, requests: { cpu: "100m", memory: "64Mi" } };
      const volumeMounts = [
        { name: "a", mountPath: "/a", readOnly: true },
        { name: "a", mountPath: "/b" },
      ];
      const containers = [
        shell("app", "true", { resources, volumeMounts, securityContext: { runAsUser: 1234, runAsGroup: 99 } }),
      ];
      await node.createPod("described", {
        restartPolicy: "Never",
        automountServiceAccountToken: false,
        volumes: [{ name: "a" }],
        containers,
      });
      const [status] = (await node.waitForPod("described", "Succeeded")).status.containerStatuses;
      expect(status).toMatchObject({
        ...{ resources, allocatedResources: resources.requests },
        volumeMounts: [{ ...volumeMounts[0], recursiveReadOnly: "Disabled" }, volumeMounts[1]],
        ...(type !== "docker" && { user: { linux: { uid: 1234, gid: 99, supplementalGroups: [99] } } }),
      });
    });
  },
);
