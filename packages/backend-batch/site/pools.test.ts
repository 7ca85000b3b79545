import { availableParallelism } from "node:os";
import { labAvailable, publicBusybox, runLab, startLab } from "@podferry/lab";
import { eventually, shell } from "@podferry/testkit";
import { describe, expect, onTestFinished, test } from "vitest";
import { testPools } from "../test/support/pools.ts";
import { openRig } from "../test/support/rig.ts";
import { siteConfig } from "./support/site-backend.ts";

describe.runIf(labAvailable("pools at a site", "site", "images"))("a pool on Slurm", () => {
  const admin = (...command) => runLab("site", "run", ...command);
  const open = async (keys) =>
    openRig("slurm", await siteConfig("site", keys), { settings: { images: publicBusybox(await startLab("images")) } });
  const jobsOf = async (ids) => (await admin("squeue", "-h", "-o", "%i")).split("\n").filter((id) => ids.includes(id));
  testPools({ open, jobsOf, cancel: (id) => admin("scancel", id) });

  const metadata = { annotations: { "batch.podferry.io/pool": "p" } };
  async function rigWith(pool) {
    const rig = await open({ pools: { p: { memoryMiB: 4096, ...pool } } });
    onTestFinished(() => rig.close());
    return rig;
  }

  // The lab's nodes claim more CPUs than they have, so only a job of the true number is confined to its own.
  test("pods are pinned to CPUs of their own", async () => {
    const rig = await rigWith({ cpus: availableParallelism() });
    const script = "grep Cpus_allowed_list /proc/self/status; sleep 600";
    const uids = [await rig.create(script, { metadata }), await rig.create(script, { metadata })];
    const cpus = await Promise.all(uids.map((uid) => eventually(async () => /\t(\d+)\n/.exec(await rig.logs(uid))[1])));
    expect(new Set(cpus).size).toBe(2);
  });

  test("a pod is not started in a job that would end before its deadline", async () => {
    const rig = await rigWith({ cpus: 2, timeLimitSeconds: 120 });
    const first = await rig.create("sleep 12", { metadata });
    await rig.reach(first, "Succeeded");
    const spec = { activeDeadlineSeconds: 105, terminationGracePeriodSeconds: 1, containers: [shell("app", "true")] };
    const [short, long] = [await rig.create("true", { metadata }), await rig.create(spec, { metadata })];
    await Promise.all([short, long].map((uid) => rig.reach(uid, "Succeeded")));
    const [a, b, c] = [first, short, long].map((uid) => rig.report(uid).jobId);
    expect([a === b, a === c]).toEqual([true, false]);
    expect(await admin("sacct", "-X", "-n", "-P", "-o", "JobName", "-j", c)).toContain(".pool.p.");
  });
});
