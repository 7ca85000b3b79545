import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { simulateSlurm } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { describe, expect, test } from "vitest";
import { openRig } from "./support/rig.ts";

function simulated(name, config, use) {
  test(name, async () => {
    const slurm = await simulateSlurm();
    const site = { setup: slurm.setup, workDir: `${slurm.dir}/work`, nodePath: process.execPath, launcher: "plain" };
    const rig = await openRig("slurm", { ...site, queryIntervalSeconds: 0.3, ...config });
    const jobs = () => readdirSync(`${slurm.dir}/jobs`);
    const queued = (uid) => rig.when(uid, ({ jobId }) => jobId);
    const queriesPass = async (count) => {
      const goal = (await slurm.calls("squeue")) + count;
      await eventually(async () => expect(await slurm.calls("squeue")).toBeGreaterThanOrEqual(goal));
    };
    try {
      await use({ slurm, rig, jobs, queued, queriesPass });
    } finally {
      await slurm.setFault(undefined);
      await rig.close().finally(slurm.remove);
    }
  });
}

/** Makes sbatch do something else first. */
function patchSbatch(slurm, lines) {
  const path = `${slurm.dir}/bin/sbatch`;
  const original = readFileSync(path, "utf8");
  rmSync(path);
  writeFileSync(path, original.replace("\n", `\n${lines}\n`), { mode: 0o755 });
}

describe.concurrent("submitting to a scheduler that misbehaves", () => {
  simulated("a submit limit leaves the pod Pending, and is retried", {}, async ({ slurm, rig, jobs, queued }) => {
    await slurm.setFault("submit-limit");
    const uid = await rig.create("true");
    await eventually(async () => expect(await slurm.calls("sbatch")).toBeGreaterThan(3));
    expect(rig.report(uid).status).toMatchObject({
      phase: "Pending",
      message: expect.stringContaining("QOSMaxSubmit"),
    });
    await slurm.setFault(undefined);
    expect([(await queued(uid)).jobId]).toEqual(jobs());
  });

  simulated("a job whose reply was lost is found, not submitted again", {}, async ({ slurm, rig, jobs, queued }) => {
    await slurm.setFault("lost-reply");
    const uid = await rig.create("true");
    expect([(await queued(uid)).jobId]).toEqual(jobs());
    expect(await slurm.calls("sbatch")).toBe(1);
  });

  simulated(
    "a submit that stays unanswered fails the pod, and its late job is cancelled",
    { submitTimeoutSeconds: 1 },
    async ({ slurm, rig, jobs }) => {
      patchSbatch(slurm, `echo "$*" >${slurm.dir}/asked; echo "sbatch: error: Socket timed out" >&2; exit 1`);
      const uid = await rig.create("true");
      expect(await rig.ended(uid)).toMatchObject({ phase: "Failed", reason: "SubmitOutcomeUnknown" });
      const asked = readFileSync(`${slurm.dir}/asked`, "utf8");
      expect(readFileSync(`${/--chdir=(\S+)/.exec(asked)[1]}/run.claim`, "utf8")).toBe("revoked\n");
      await eventually(async () => expect(await slurm.calls("scancel")).toBe(1));
      writeFileSync(`${slurm.dir}/jobs/77`, `77|${/--job-name=(\S+)/.exec(asked)[1]}|PENDING|0|0|n/a|Priority\n`);
      await eventually(() => expect(jobs()).toEqual([]));
    },
  );

  simulated(
    "a submit outlives podferry, and the next one learns its outcome",
    {},
    async ({ slurm, rig, jobs, queued }) => {
      patchSbatch(slurm, `touch ${slurm.dir}/began; until [ -e ${slurm.dir}/go ]; do sleep 0.1; done`);
      const uid = await rig.create("true");
      await eventually(() => expect(existsSync(`${slurm.dir}/began`)).toBe(true));
      await rig.provider.close();
      await rig.open();
      await rig.when(uid, ({ status }) => status.reason === "SubmitUnanswered");
      writeFileSync(`${slurm.dir}/go`, "");
      expect([(await queued(uid)).jobId]).toEqual(jobs());
      expect(await slurm.calls("sbatch")).toBe(1);
    },
  );

  simulated(
    "a refusal that comes after podferry stopped waiting is read, and retried",
    {},
    async ({ slurm, rig, jobs, queued }) => {
      const once = `mkdir ${slurm.dir}/began 2>/dev/null && { until [ -e ${slurm.dir}/go ]; do sleep 0.1; done`;
      patchSbatch(slurm, `${once}; echo "sbatch: error: Slurm temporarily unable to accept job" >&2; exit 1; }`);
      const uid = await rig.create("true");
      await eventually(() => expect(existsSync(`${slurm.dir}/began`)).toBe(true));
      await rig.provider.close();
      await rig.open();
      await rig.when(uid, ({ status }) => status.reason === "SubmitUnanswered");
      writeFileSync(`${slurm.dir}/go`, "");
      expect([(await queued(uid)).jobId]).toEqual(jobs());
    },
  );

  simulated(
    "one partition's limit does not hold back another's pods",
    { allowedAnnotations: ["partition"], queryIntervalSeconds: 600 },
    async ({ slurm, rig, queued }) => {
      patchSbatch(slurm, 'case "$*" in *=full*) echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2; exit 1 ;; esac');
      const inPartition = (name) =>
        rig.create("true", { metadata: { annotations: { "batch.podferry.io/partition": name } } });
      const refused = [];
      for (let count = 0; count < 10; count++) refused.push(await inPartition("full"));
      await queued(await inPartition("free"));
      // In one line for all, each of the ten would have had its turn first.
      expect(refused.some((uid) => rig.report(uid).status.reason === undefined)).toBe(true);
    },
  );

  simulated(
    "a scheduler that is down changes no phase, and shows in health",
    {},
    async ({ slurm, rig, queued, queriesPass }) => {
      const uid = await rig.create("true");
      await queued(uid);
      await slurm.setFault("down");
      await queriesPass(4);
      expect(await rig.provider.health()).toEqual({
        reachable: false,
        cause: expect.stringContaining("connect failure"),
      });
      expect(rig.report(uid).status.phase).toBe("Pending");
      await slurm.setFault(undefined);
      await eventually(async () => expect(await rig.provider.health()).toEqual({ reachable: true }));
    },
  );

  simulated("a job that leaves the queue without a word is no success", {}, async ({ slurm, rig, queued }) => {
    const uid = await rig.create("true");
    rmSync(`${slurm.dir}/jobs/${(await queued(uid)).jobId}`);
    expect(await rig.ended(uid)).toMatchObject({ phase: "Failed", reason: "JobLost" });
  });

  simulated(
    "pods past the cap on jobs wait their turn",
    { maxQueuedJobs: 2 },
    async ({ rig, jobs, queued, queriesPass }) => {
      const uids = [];
      for (let count = 0; count < 4; count++) uids.push(await rig.create("true"));
      await Promise.all(uids.slice(0, 2).map(queued));
      await queriesPass(2);
      expect(jobs()).toHaveLength(2);
      expect(rig.report(uids[3]).status).toMatchObject({ phase: "Pending", reason: "JobLimitReached" });
      await rig.provider.delete(uids[0]);
      await queued(uids[2]);
      expect(rig.report(uids[3]).jobId).toBeUndefined();
    },
  );

  simulated("orphans of this owner are removed, and nobody else's", {}, async ({ slurm, rig, jobs, queued }) => {
    const uid = await rig.create("true");
    await queued(uid);
    await rig.provider.close();
    rmSync(`${rig.stateDir}/backend/pods/${uid}`, { recursive: true });
    writeFileSync(`${slurm.dir}/jobs/900`, `900|podferry.another-owner.${uid}|PENDING|0|0|n/a|Priority\n`);
    const [owner] = readdirSync(`${slurm.dir}/work/jobs`);
    await rig.open();
    await eventually(() => expect(jobs()).toEqual(["900"]));
    await eventually(() => expect(readdirSync(`${slurm.dir}/work/jobs/${owner}`)).toEqual([".bells"]));
  });
});
