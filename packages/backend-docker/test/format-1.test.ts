import { cpSync } from "node:fs";
import { labAvailable, startLab } from "@podferry/lab";
import { expect, onTestFinished, test } from "vitest";
import { containersOfPod, dockerCommand, openNode } from "./harness.ts";

// The fixture, and the names and labels below, are what the first release left. Never edit them.
const FIXTURE = new URL("./fixtures/format-1", import.meta.url);
const OWNER = "a1f24de5b3cdabdf";
const POD_LABELS = [`owner=${OWNER}`, "pod-uid=running", "pod=default/running", "version=1"];

test.runIf(labAvailable("Docker's format 1", "docker"))("files and containers of format 1 are adopted", async () => {
  const host = (await startLab("docker"))("DOCKER_HOST");
  const docker = dockerCommand(host);
  const run = (name, labels, script) => {
    const flags = [...POD_LABELS, ...labels].flatMap((label) => ["--label", `io.podferry.${label}`]);
    return docker("run", "-d", "--name", `podferry_${name}_${OWNER}`, ...flags, "busybox:1.36", "sh", "-c", script);
  };
  const node = await openNode({ host });
  onTestFinished(() => node.close());
  await node.provider.close();
  cpSync(FIXTURE, node.stateDir, { recursive: true });
  await run("POD_0_running", [], "sleep 600");
  await run("main_0_running", ["container=main", "attempt=0", "gpus="], "echo working; exit 7");
  await node.open();

  const resultOf = async (uid) => [
    (await node.ended(uid)).containerStatuses[0].state.terminated.exitCode,
    await node.logs(uid, "main"),
  ];
  expect(await resultOf("failed")).toEqual([3, "giving up\n"]);
  expect(await resultOf("running")).toEqual([7, "working\n"]);
  await node.provider.forget("running");
  expect(await containersOfPod(host, "running")).toEqual([]);
});
