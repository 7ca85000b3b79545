import { randomUUID } from "node:crypto";
import { labAvailable, publicBusybox, startLab } from "@podferry/lab";
import { eventually, shell } from "@podferry/testkit";
import { describe, expect, test } from "vitest";
import { expectHeldJobToAwaitItsFiles, expectPurgesToLoseNoPod } from "../test/support/purges.ts";
import { openRig } from "../test/support/rig.ts";
import { onHost, siteConfig } from "./support/site-backend.ts";

const QUEUED = { metadata: { annotations: { "batch.podferry.io/preset": "later" } } };

describe.runIf(labAvailable("a site's files and options", "site", "images")).concurrent("at a site", () => {
  async function site({ onTestFinished }, more) {
    const raw = await siteConfig("site", { presets: { later: { directives: ["--begin=now+1hour"] } }, ...more });
    const workDir = `${raw.workDir}-${randomUUID()}`;
    const purge = () => eventually(() => onHost("site", "ctl", 'rm -rf "$1"', workDir));
    const settings = { images: publicBusybox(await startLab("images")) };
    const rig = await openRig("slurm", { ...raw, workDir }, { settings });
    onTestFinished(() => rig.close().finally(purge));
    const release = async (uid) =>
      onHost("site", "ctl", "scontrol update jobid=$1 starttime=now", rig.report(uid).jobId);
    return { rig, workDir, purge, release };
  }

  test("reports and logs that were looked for too early are not remembered as missing", async (context) => {
    const { rig, workDir, release } = await site(context);
    const uid = await rig.create("echo up; until [ -e /tmp/go ]; do sleep 0.2; done", QUEUED);
    await rig.when(uid, ({ jobId }) => jobId);
    // A new connection reads the reports of all jobs.
    await rig.provider.close();
    await rig.open();
    await rig.provider.health();
    await release(uid);
    const written = (name) => eventually(() => onHost("site", "ctl", `ls "$1"/jobs/*/$2/out/$3`, workDir, uid, name));
    const seenAtLogin = async (name) =>
      onHost("site", "login", `su podlab -c 'cat "$0"' "$1"`, (await written(name)).trim());
    await seenAtLogin("report.json");
    await eventually(async () => expect(await rig.logs(uid)).toBe("up\n"));
    const following = rig.logs(uid, "app", { follow: true });
    await rig.exec(uid, ["touch", "/tmp/go"]).catch(() => {});
    await seenAtLogin("log.app.0.end");
    expect(await following).toBe("up\n");
  });

  test("a job that starts during a purge of everything waits for its programs and images", async (context) => {
    const { rig, purge, release } = await site(context);
    const containers = [shell("app", "echo ran")];
    const running = await rig.create({ initContainers: [shell("init", "echo up; sleep 20")], containers });
    const queued = await rig.create({ containers }, QUEUED);
    await eventually(async () => expect(await rig.logs(running, "init")).toBe("up\n"));
    await rig.when(queued, ({ jobId }) => jobId);
    await purge();
    await release(queued);
    for (const uid of [running, queued]) {
      const status = await rig.ended(uid);
      expect(status, JSON.stringify(status)).toMatchObject({ phase: "Succeeded" });
      await eventually(async () => expect(await rig.logs(uid)).toBe("ran\n"));
    }
  });

  test("a pod that pulls its image just after a purge runs, though the old agent holds its program open", async (context) => {
    const { rig, purge } = await site(context);
    await rig.ended(await rig.create("true"));
    await purge();
    expect((await rig.ended(await rig.create("true"))).phase).toBe("Succeeded");
  });

  test("a named cluster takes the job, and lets podferry reach into it and cancel it", async (context) => {
    const { rig } = await site(context, { cluster: "site" });
    const [running, queued] = [await rig.create("sleep 600"), await rig.create("true", QUEUED)];
    await rig.running(running);
    expect((await rig.exec(running, ["echo", "in"])).stdout).toBe("in\n");
    const { jobId } = await rig.when(queued, ({ status }) => /BeginTime/.test(status.message));
    await rig.provider.delete(queued);
    await eventually(async () =>
      expect(await onHost("site", "ctl", "sacct -nXP -o State -j $1", jobId)).toMatch("CANCELLED"),
    );
  });

  test("an account's submit limit delays a pod", async (context) => {
    const job = { account: "biology", directives: ["--qos=capped"] };
    const { rig } = await site(context, { job });
    const first = [await rig.create("true", QUEUED), await rig.create("true", QUEUED)];
    for (const uid of first) await rig.when(uid, ({ jobId }) => jobId);
    const third = await rig.create("true");
    await rig.when(third, ({ status }) => /MaxSubmitJobsPerAccount/.test(status.message));
    await rig.provider.delete(first[0]);
    expect((await rig.ended(third)).phase).toBe("Succeeded");
  });
});

describe.runIf(labAvailable("a purge on HTCondor", "htcondor")).concurrent("on HTCondor", () => {
  test("a purge loses no pod", (context) => expectPurgesToLoseNoPod(context, "htcondor"));
  test("a job that is held for a purged file runs once it is back", expectHeldJobToAwaitItsFiles);
});
