import { readFile, rm, writeFile } from "node:fs/promises";
import { release } from "node:os";
import { labAvailable, runLab, startLab } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { OwnContainers } from "../src/containers.ts";
import { ExitCache } from "../src/exit-cache.ts";
import { Gates } from "../src/gates.ts";
import { containersOfPod, createPod, dockerCommand, openNode, sh, UNTIL_STOPPED } from "./harness.ts";

const [major, minor] = release().split(".").map(Number);
const KERNEL_TELLS_EXITS = major * 1000 + minor >= 6015;

describe.runIf(labAvailable("restarts of podferry and Docker", "docker"))("restarts of podferry and Docker", () => {
  const labDir = `/var/tmp/podferry-restarts-${process.pid}`;
  let host, docker, node;
  beforeAll(async () => {
    vi.stubEnv("LAB_DIR", labDir);
    host = (await startLab("docker"))("DOCKER_HOST");
    docker = dockerCommand(host);
    node = await openNode({ host });
  });
  afterAll(async () => {
    try {
      await node?.close();
    } finally {
      await runLab("docker", "down");
      await rm(labDir, { recursive: true });
    }
  });

  const EXITS_42_ON_USR1 = "trap 'echo bye; exit 42' USR1; echo up; sleep 600 & wait";
  const start = async (script, more) => (await createPod(node, { containers: [sh(script)], ...more })).prints("up");
  const idOf = (pod) => pod.status().containerStatuses[0].containerID.replace("docker://", "");
  const failedWith42 = { phase: "Failed", containerStatuses: [{ state: { terminated: { exitCode: 42 } } }] };
  let survivor;

  test("podferry adopts its pods, and removes its orphans only", async () => {
    const started = await Promise.all(
      [`echo up; ${UNTIL_STOPPED}`, EXITS_42_ON_USR1, EXITS_42_ON_USR1].map((script) => start(script)),
    );
    const [, ending, removed] = started;
    survivor = started[0];
    const before = survivor.status();
    await node.provider.close();

    const owner = await docker("inspect", "--format", '{{index .Config.Labels "io.podferry.owner"}}', idOf(survivor));
    const create = (...args) => docker("create", ...args, "busybox:1.36");
    const labelled = (owner, uid, version = 1) =>
      create(
        ...[`owner=${owner}`, `pod-uid=${uid}`, `version=${version}`].flatMap((label) => [
          "--label",
          `io.podferry.${label}`,
        ]),
      );
    await labelled(owner, "orphan");
    const foreign = [
      await labelled("another-owner", "foreign"),
      await labelled(owner, "from-a-newer-release", 2),
      await create("--name", `podferry_main_0_unlabelled_${owner}`),
    ];
    await docker("kill", "--signal", "USR1", idOf(ending));
    await docker("wait", idOf(ending));
    await docker("rm", "--force", idOf(removed));
    await node.open();

    expect(await ending.ended()).toMatchObject(failedWith42);
    expect((await removed.ended()).containerStatuses[0].state.terminated.reason).toBe(
      KERNEL_TELLS_EXITS ? "Error" : "ContainerStatusUnknown",
    );
    await eventually(async () => expect(await containersOfPod(host, "orphan")).toEqual([]));
    expect((await docker("ps", "-aq", "--no-trunc")).split("\n")).toEqual(expect.arrayContaining(foreign));
    expect(survivor.status()).toEqual(before);
  });

  test("a prune leaves the log of a live pod's ended container", async () => {
    const pod = await start(`echo up; ${UNTIL_STOPPED}`, { initContainers: [sh("echo first", { name: "init" })] });
    await node.provider.close();
    await docker("container", "prune", "--force", "--filter", `label=io.podferry.pod-uid=${pod.uid}`);
    await node.open();
    expect(await pod.logs({ container: "init" })).toBe("first\n");
  });

  test("while Docker is down nothing changes, and afterwards exit codes are right", async () => {
    const ending = await start(EXITS_42_ON_USR1);
    const pid = await docker("inspect", "--format", "{{.State.Pid}}", idOf(ending));
    const before = survivor.status();
    await runLab("docker", "stop-daemon");
    await runLab("docker", "run", "sh", "-c", `kill -USR1 ${pid}; while [ -d /proc/${pid} ]; do sleep 0.1; done`);
    expect(await node.provider.health()).toEqual({ reachable: false, cause: expect.stringContaining(host) });
    await node.provider.close();
    await node.open();
    const queued = await createPod(node, { containers: [sh("true")] });
    expect(ending.status().phase).toBe("Running");
    await runLab("docker", "start-daemon");

    expect(await ending.ended()).toMatchObject(failedWith42);
    expect((await queued.ended()).phase).toBe("Succeeded");
    expect(await node.provider.health()).toEqual({ reachable: true });
    expect(survivor.status()).toEqual(before);
    expect(await survivor.exec("echo alive")).toBe("alive\n");
  });

  /** A container that has no gate: see gate-options.ts. */
  const UNGATED = { securityContext: { runAsUser: 7, allowPrivilegeEscalation: false } };

  test("without a gate, a start that was cut off is repeated if Docker kept running", async () => {
    const realStart = OwnContainers.prototype.start;
    let starts = 0;
    const spy = vi.spyOn(OwnContainers.prototype, "start").mockImplementation(async function (id) {
      const name = await docker("inspect", "--format", "{{.Name}}", id);
      if (!name.startsWith("/podferry_cut_") || starts++ > 0) return realStart.call(this, id);
      throw new Error("socket hang up");
    });
    onTestFinished(() => spy.mockRestore());
    const pod = await createPod(node, { containers: [sh("true", { name: "cut", ...UNGATED })] });
    expect([(await pod.ended()).phase, starts]).toEqual(["Succeeded", 2]);
  });

  /** Leaves on disk what a daemon leaves that is stopped just before it would have stored the container's new state. */
  async function restartWithState(id, state) {
    await runLab("docker", "stop-daemon");
    const path = `${labDir}/docker/data/containers/${id}/config.v2.json`;
    const stored = JSON.parse(await readFile(path, "utf8"));
    await writeFile(path, JSON.stringify({ ...stored, State: { ...stored.State, ...state } }));
    await runLab("docker", "start-daemon");
  }

  test.for(["Docker", "the kernel"])(
    "an exit that a restart lost keeps the code that %s told",
    async (teller, { skip }) => {
      skip(teller === "the kernel" && !KERNEL_TELLS_EXITS, "needs Linux 6.15");
      const silent = teller === "Docker" ? vi.spyOn(Gates.prototype, "exitOf") : vi.spyOn(ExitCache.prototype, "of");
      silent.mockReturnValue(undefined);
      onTestFinished(() => silent.mockRestore());
      const realEnded = OwnContainers.prototype.ended;
      let madeUp;
      const spy = vi.spyOn(OwnContainers.prototype, "ended").mockImplementation(async function (name, signal) {
        const ended = await realEnded.call(this, name, signal);
        if (!name.startsWith("forgotten_")) return ended;
        await restartWithState(ended.Id, { Running: true, ExitCode: 0 });
        madeUp = await realEnded.call(this, name, signal);
        return madeUp;
      });
      onTestFinished(() => spy.mockRestore());
      const pod = await createPod(node, { containers: [sh("exit 42", { name: "forgotten" })] });
      expect(await pod.ended()).toMatchObject(failedWith42);
      expect(madeUp.State.ExitCode).not.toBe(42);
    },
  );

  test.each([
    ["behind a gate has not run the command, and is repeated", {}, { exitCode: 42 }, 1],
    ["without a gate is not repeated", UNGATED, { reason: "ContainerStatusUnknown" }, 0],
  ])("a start that Docker forgot %s, and its process is ended", async (_, more, terminated, repeats) => {
    const realStart = OwnContainers.prototype.start;
    const pids = [];
    let command;
    const spy = vi.spyOn(OwnContainers.prototype, "start").mockImplementation(async function (id) {
      await realStart.call(this, id);
      const [name, pid] = (await docker("inspect", "--format", "{{.Name}} {{.State.Pid}}", id)).split(" ");
      if (!name.startsWith("/podferry_untracked_") || pids.push(pid) > 1) return;
      await restartWithState(id, { Running: false, Pid: 0, StartedAt: "0001-01-01T00:00:00Z" });
      command = await runLab("docker", "run", "cat", `/proc/${pid}/comm`);
      throw new Error("socket hang up");
    });
    onTestFinished(() => spy.mockRestore());
    const script = repeats ? "exit 42" : "exec sleep 600";
    const pod = await createPod(node, { containers: [sh(script, { name: "untracked", ...more })] });
    expect((await pod.ended()).containerStatuses).toMatchObject([{ restartCount: 0, state: { terminated } }]);
    expect([command.trim(), pids.length]).toEqual([repeats ? "launcher" : "sleep", 1 + repeats]);
    await eventually(() => runLab("docker", "run", "test", "!", "-d", `/proc/${pids[0]}`));
  });

  test("a restart of Docker that stops the containers gives a pod a new sandbox", async () => {
    const pod = await start(`echo up; ${UNTIL_STOPPED}`, {
      restartPolicy: "Always",
      initContainers: [sh("true", { name: "init" })],
    });
    await runLab("docker", "stop-daemon");
    await runLab("docker", "start-daemon", "--live-restore=false");
    await pod.reaches({
      initContainerStatuses: [{ restartCount: 1 }],
      containerStatuses: [{ restartCount: 1, state: { running: {} } }],
    });
    expect((await survivor.ended()).containerStatuses[0].restartCount).toBe(0);
  });
});
