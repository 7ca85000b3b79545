import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { runLab } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { expect } from "vitest";
import { labConfig } from "./lab-backend.ts";
import { openRig } from "./rig.ts";

const QUEUED = { metadata: { annotations: { "batch.podferry.io/preset": "later" } } };
const LATER = {
  slurm: { directive: "--begin=now+1hour", release: (id) => ["scontrol", "update", `jobid=${id}`, "starttime=now"] },
  htcondor: {
    directive: "requirements = Released =?= true",
    release: (id) => ["sh", "-c", `condor_qedit ${id} Released true && condor_reschedule`],
  },
};

export async function ownWorkDir({ onTestFinished }, name, more) {
  const raw = await labConfig(name, { presets: { later: { directives: [LATER[name].directive] } }, ...more });
  const workDir = `${raw.workDir}-${randomUUID()}`;
  const purge = (path = "") => rm(workDir + path, { recursive: true, force: true, maxRetries: 5 });
  const rig = await openRig(name, { ...raw, workDir });
  onTestFinished(() => rig.close().finally(() => purge()));
  return { rig, workDir, purge };
}

/** First of the programs while podferry is away, then of everything under its agent. */
export async function expectPurgesToLoseNoPod(context, name) {
  const { rig, workDir, purge } = await ownWorkDir(context, name);
  const running = await rig.create("trap 'echo stopped; exit 5' TERM; echo up; sleep 600 & wait");
  const queued = await Promise.all([1, 2].map(() => rig.create("echo ran", QUEUED)));
  const ids = await Promise.all(queued.map(async (uid) => (await rig.when(uid, ({ jobId }) => jobId)).jobId));
  await eventually(async () => expect(await rig.logs(running)).toBe("up\n"));

  await rig.provider.close();
  await purge("/bin");
  await runLab(name, "run", ...LATER[name].release(ids[0]));
  const hasFile = (uid, file) => runLab(name, "run", "sh", "-c", `ls ${workDir}/jobs/*/${uid}/${file}`);
  await eventually(() => hasFile(queued[0], "out/log.app.0.end"));
  await rig.open();
  expect((await rig.ended(queued[0])).phase).toBe("Succeeded");

  await purge();
  const late = await rig.create("echo ran");
  await eventually(() => hasFile(queued[1], "revision"));
  await runLab(name, "run", ...LATER[name].release(ids[1]));
  await eventually(() => hasFile(running, "revision"));
  await rig.provider.delete(running);
  expect((await rig.ended(running)).containerStatuses[0].state.terminated.exitCode).toBe(5);
  expect(await rig.logs(running)).toBe("stopped\n");
  for (const uid of [queued[1], late]) {
    expect((await rig.ended(uid)).phase).toBe("Succeeded");
    expect(await rig.logs(uid)).toBe("ran\n");
  }
}

/** The job is matched while nobody is there to bring its files back. */
export async function expectHeldJobToAwaitItsFiles(context) {
  const { rig, purge } = await ownWorkDir(context, "htcondor");
  const uid = await rig.create("echo ran", QUEUED);
  const { jobId } = await rig.when(uid, (report) => report.jobId);
  await rig.provider.close();
  await purge();
  await runLab("htcondor", "run", ...LATER.htcondor.release(jobId));
  const holds = () => runLab("htcondor", "run", "condor_q", jobId, "-af", "NumHolds");
  await eventually(async () => expect(Number(await holds())).toBeGreaterThan(0));
  await rig.open();
  const status = await rig.ended(uid);
  expect(status, JSON.stringify(status)).toMatchObject({ phase: "Succeeded" });
  expect(await rig.logs(uid)).toBe("ran\n");
}
