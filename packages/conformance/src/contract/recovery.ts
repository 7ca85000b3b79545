import { deepStrictEqual, ok } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import type { PodStatus } from "@podferry/core";
import { allContainerStatuses } from "@podferry/core/status";
import { brokenInvariants } from "../play/invariants.ts";
import { readLog } from "../play/reading.ts";
import { eventually, waitFor } from "../play/waiting.ts";
import { idle, PRINT_TRACE, shell, trace } from "../scenarios/phrases.ts";
import type { Check } from "./check.ts";
import type { ProviderSubject } from "./provider-subject.ts";
import type { PodSketch, Trial } from "./trial.ts";

/** Its second init container is likely, but not required, to end while no provider is open. */
const PROGRESSING: PodSketch = {
  needs: [],
  spec: {
    initContainers: [shell("first", trace("first")), shell("second", [trace("second"), "sleep 1.5"])],
    containers: [shell("app", [trace("app"), PRINT_TRACE, "exit 7"])],
  },
};

const RUNNING: PodSketch = {
  needs: [],
  spec: { terminationGracePeriodSeconds: 2, containers: [shell("ended", "exit 3"), shell("idle", idle("idle"))] },
};

const instancesOf = (status: PodStatus = {}): unknown =>
  allContainerStatuses(status).map(({ name, containerID, restartCount, state }) => ({
    name,
    containerID,
    restartCount,
    state,
  }));

async function expectUsage({ provider, timeoutMs }: Trial, running: ProviderSubject): Promise<void> {
  const expected = provider.capabilities.supports.includes("stats") ? ["idle"] : [];
  const measured = async (): Promise<string[]> => {
    const usage = (await provider.stats()).find(({ uid }) => uid === running.uid);
    return (usage?.containers ?? []).filter(({ memoryBytes }) => memoryBytes > 0).map(({ name }) => name);
  };
  await eventually(async () => (await measured()).length >= expected.length, timeoutMs, 500);
  deepStrictEqual({ containersWithUsage: await measured() }, { containersWithUsage: expected });
}

async function restartBetween(
  trial: Trial,
  running: ProviderSubject,
  progressing: ProviderSubject,
  deleted: ProviderSubject,
): Promise<void> {
  const { timeoutMs } = trial;
  await Promise.all([trial.create(running), deleted.delete()]);
  const before = await waitFor(
    running,
    { containers: { ended: { state: "terminated" }, idle: { ready: true } } },
    timeoutMs,
  );
  await trial.create(progressing);
  await waitFor(progressing, { containers: { second: { state: "begun" } } }, timeoutMs);

  await trial.reopen(() => sleep(2000));
  for (const pod of [running, progressing]) {
    const reported = pod.statuses.length;
    pod.moveTo(trial.provider);
    ok(pod.statuses.length > reported, `${pod.input.pod.metadata.name} is missing from the first snapshot`);
    // A caller that has restarted too repeats its creates.
    await trial.create(pod);
  }
  deepStrictEqual(await trial.provider.create(deleted.input), { outcome: "deleted" });

  const final = await waitFor(progressing, "ended", timeoutMs);
  deepStrictEqual(
    { exitCodes: allContainerStatuses(final).map(({ state }) => state?.terminated?.exitCode), phase: final.phase },
    { exitCodes: [0, 0, 7], phase: "Failed" },
  );
  deepStrictEqual(
    { runs: await readLog(progressing, { of: "app" }, timeoutMs) },
    { runs: ["first", "second", "app", ""] },
  );
  deepStrictEqual(instancesOf(running.statuses.at(-1)), instancesOf(before));

  await expectUsage(trial, running);

  await running.delete();
  const stopped = await waitFor(running, "ended", timeoutMs);
  deepStrictEqual(
    allContainerStatuses(stopped).map(({ state }) => state?.terminated?.exitCode),
    [3, 0],
  );
  for (const pod of [running, progressing]) deepStrictEqual(brokenInvariants(pod.statuses, pod.input.pod.spec), []);
}

export const RECOVERY_CHECK: Check = {
  name: "recovery",
  rule: "after a restart pods are adopted, exit codes and tombstones are kept, and nothing runs twice",
  // It closes the provider.
  runsAlone: true,
  run: (trial) =>
    trial.withPod("running", RUNNING, (running) =>
      trial.withPod("progressing", PROGRESSING, (progressing) =>
        trial.withPod("deleted", RUNNING, (deleted) => restartBetween(trial, running, progressing, deleted)),
      ),
    ),
};
