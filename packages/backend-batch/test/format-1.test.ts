import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { simulateSlurm } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { expect, test } from "vitest";
import { openRig } from "./support/rig.ts";

// The fixture is never regenerated. Its pod was Running when podferry stopped, and its job then ended and was forgotten.
const UID = "00000000-0000-4000-8000-000000000001";

async function openFixture(onTestFinished, edit = (report) => report) {
  const slurm = await simulateSlurm();
  cpSync(new URL("./fixtures/format-1", import.meta.url), slurm.dir, { recursive: true });
  const workDir = `${slurm.dir}/work`;
  const reportPath = `${workDir}/jobs/${readdirSync(`${workDir}/jobs`)[0]}/${UID}/out/report.json`;
  writeFileSync(reportPath, edit(readFileSync(reportPath, "utf8")));
  const config = {
    setup: slurm.setup,
    workDir,
    nodePath: process.execPath,
    launcher: "bubblewrap",
    queryIntervalSeconds: 0.2,
  };
  const rig = await openRig("slurm", config, { stateDir: `${slurm.dir}/state` });
  onTestFinished(() => rig.provider.close().finally(slurm.remove));
  return { rig, slurm, reportPath };
}

test.concurrent("a state directory and a job directory of format 1 give the pod's end and logs", async ({
  onTestFinished,
}) => {
  const { rig, slurm } = await openFixture(onTestFinished);
  expect((await rig.ended(UID)).containerStatuses[0].state.terminated.exitCode).toBe(3);
  expect(await rig.logs(UID)).toBe("one\ntwo\n");
  expect(await slurm.calls("sbatch")).toBe(0);
});

test.concurrent("a report of a newer format changes nothing, and is left as it is", async ({ onTestFinished }) => {
  const { rig, reportPath } = await openFixture(onTestFinished, (report) =>
    report.replace('"version":1', '"version":2'),
  );
  await eventually(() => expect(JSON.stringify(rig.warnings)).toMatch(/not of format 1[^}]*next step failed/));
  expect(rig.report(UID).status.phase).toBe("Running");
  expect(readFileSync(reportPath, "utf8")).toContain('"version":2');
});

test.concurrent("a torn report fails the pod as lost", async ({ onTestFinished }) => {
  const { rig } = await openFixture(onTestFinished, (report) => report.slice(0, 100));
  expect(await rig.ended(UID)).toMatchObject({ phase: "Failed", reason: "JobLost" });
});
