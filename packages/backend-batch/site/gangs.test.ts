import { rmSync } from "node:fs";
import { DEFAULT_SETTINGS } from "@podferry/core";
import { labAvailable, publicBusybox, runLab, startLab } from "@podferry/lab";
import { eventually, shell } from "@podferry/testkit";
import { defaultedPod } from "@podferry/testkit/test-provider";
import { describe, expect, onTestFinished, test } from "vitest";
import { isDisrupted } from "../test/support/pools.ts";
import { openRig } from "../test/support/rig.ts";
import { leftoversAtSite, siteConfig } from "./support/site-backend.ts";

const WAITS = "trap 'sleep 1; echo stopped; exit 0' TERM; echo up; sleep 600 & wait";
const STOPPED_FOR_ANOTHER = { phase: "Failed", reason: "GangMemberFailed" };

describe.runIf(labAvailable("gangs", "site", "images"))("a gang on Slurm", () => {
  const admin = (...command) => runLab("site", "run", ...command);
  async function open(keys = {}) {
    const settings = {
      images: publicBusybox(await startLab("images")),
      security: { ...DEFAULT_SETTINGS.security, allowHostNamespaces: true },
    };
    const rig = await openRig("slurm", await siteConfig("site", keys), { settings });
    onTestFinished(() => rig.close());
    const join = (index, size, spec) => {
      const annotations = { "batch.podferry.io/gang": "crew", "batch.podferry.io/gang-size": String(size) };
      return rig.create(spec, { metadata: { name: `crew-${index}`, annotations } });
    };
    const gang = (...specs) => Promise.all(specs.map((spec, index) => join(index, specs.length, spec)));
    const untilUp = (uids) =>
      Promise.all(uids.map((uid) => eventually(async () => expect(await rig.logs(uid)).toContain("up"))));
    return { rig, join, gang, untilUp };
  }

  test("members of different sizes wait for the last, start in one job on two machines, and find each other", async () => {
    const { rig, join, untilUp } = await open();
    const script = `echo $PODFERRY_GANG_RANK of $PODFERRY_GANG_SIZE: $PODFERRY_GANG_PEERS gpus=$CUDA_VISIBLE_DEVICES
      mkdir -p /tmp/www; hostname >/tmp/www/index.html; httpd -h /tmp/www -p $((23000 + PODFERRY_GANG_RANK)); ${WAITS}`;
    const spec = (limits) => ({
      hostNetwork: true,
      subdomain: "crew",
      containers: [shell("app", script, { resources: { limits } })],
    });
    const uids = [await join(10, 3, spec({ cpu: "2" })), await join(2, 3, spec({ "nvidia.com/gpu": "1" }))];
    await rig.when(uids[0], ({ status }) => status.reason === "GangWaiting");
    await rig.provider.close();
    await rig.open();
    uids.push(await join(1, 3, spec({ memory: "100Mi" })));
    await untilUp(uids);
    const peers = "crew-1.crew,crew-2.crew,crew-10.crew";
    expect((await Promise.all(uids.map((uid) => rig.logs(uid)))).map((log) => log.replace(/=\d/, "=one"))).toEqual([
      `2 of 3: ${peers} gpus=\nup\n`,
      `1 of 3: ${peers} gpus=one\nup\n`,
      `0 of 3: ${peers} gpus=\nup\n`,
    ]);
    const { jobId } = rig.report(uids[0]);
    expect(uids.map((uid) => rig.report(uid).jobId)).toEqual([jobId, jobId, jobId]);
    expect(await admin("squeue", "-h", "-j", jobId, "-o", "%N")).toBe("c[1-2]\n");
    const ask =
      "wget -qO- crew-1.crew:23000 crew-2.crew.default.svc:23001 crew-10.crew.default.svc.cluster.local:23002";
    for (const uid of uids) expect((await rig.exec(uid, ["sh", "-c", ask])).stdout).toBe("crew-1\ncrew-2\ncrew-10\n");
  });

  test("a member that succeeds leaves the others running, and nothing is left when all are forgotten", async () => {
    const { rig, gang } = await open();
    const uids = await gang("true", "sleep 9; echo done");
    await rig.reach(uids[0], "Succeeded");
    await rig.provider.forget(uids[0]);
    await rig.provider.close();
    await rig.open();
    await rig.reach(uids[1], "Succeeded");
    expect(await rig.logs(uids[1])).toBe("done\n");
    await rig.provider.forget(uids[1]);
    for (const uid of uids)
      await eventually(async () => expect(await leftoversAtSite("site", rig.config.workDir, uid)).toEqual([]));
  });

  test("a member that fails stops the others while podferry is away, and their replacements make a new gang", async () => {
    const { rig, gang, untilUp } = await open();
    const uids = await gang("echo up; sleep 3; exit 9", WAITS);
    await untilUp(uids);
    const { jobId } = rig.report(uids[0]);
    await rig.provider.close();
    await eventually(async () =>
      expect(await admin("squeue", "-h", "-o", "%i")).not.toMatch(new RegExp(`^${jobId}$`, "m")),
    );
    await rig.open();
    const [failed, other] = await Promise.all(uids.map((uid) => rig.ended(uid)));
    expect([failed.reason, failed.containerStatuses[0].state.terminated.exitCode]).toEqual([undefined, 9]);
    expect(other).toMatchObject(STOPPED_FOR_ANOTHER);
    expect([isDisrupted(failed), isDisrupted(other), await rig.logs(uids[1])]).toEqual([false, true, "up\nstopped\n"]);
    await Promise.all((await gang("true", "true")).map((uid) => rig.reach(uid, "Succeeded")));
  });

  test("a member that is deleted before the submit can be replaced, and one that never comes fails the rest", async () => {
    const { rig, join } = await open({ gangTimeoutSeconds: 5 });
    const [stays, goes] = [await join(0, 3, "true"), await join(1, 3, "true")];
    await rig.provider.delete(goes);
    await rig.ended(goes);
    const all = [stays, await join(1, 3, "true"), await join(2, 3, "true")];
    await Promise.all(all.map((uid) => rig.reach(uid, "Succeeded")));
    const alone = await join(0, 2, "true");
    expect(await rig.ended(alone)).toMatchObject({ phase: "Failed", reason: "GangIncomplete" });
    expect(rig.report(alone).jobId).toBeUndefined();
  });

  test("a member that is deleted in the queue takes the job with it", async () => {
    const { rig, gang } = await open({ job: { directives: ["--begin=now+1hour"] } });
    const uids = await gang("true", "true");
    const { jobId } = await rig.when(uids[1], (report) => report.jobId);
    await rig.provider.delete(uids[0]);
    expect(await rig.ended(uids[1])).toMatchObject(STOPPED_FOR_ANOTHER);
    await eventually(async () => expect(await admin("squeue", "-h", "-j", jobId)).toBe(""));
  });

  test("when Slurm cancels the job, each member is stopped in order", async () => {
    const { rig, gang, untilUp } = await open();
    const uids = await gang(WAITS, WAITS);
    await untilUp(uids);
    await admin("scancel", rig.report(uids[0]).jobId);
    for (const uid of uids) {
      expect(await rig.ended(uid)).toMatchObject({ phase: "Failed", reason: "JobCancelled" });
      expect(await rig.logs(uid)).toBe("up\nstopped\n");
    }
  });

  test("a gang and a pool's pod are adopted after the state directory is lost", async () => {
    const { rig } = await open({ pools: { p: { cpus: 1, memoryMiB: 256 } } });
    const marks = { "batch.podferry.io/gang": "crew", "batch.podferry.io/gang-size": "2" };
    const pods = [marks, marks, { "batch.podferry.io/pool": "p" }].map((annotations, index) =>
      defaultedPod("echo once; sleep 10", { name: `pod-${index}`, annotations }),
    );
    for (const pod of pods) await rig.provider.create({ pod });
    const seen = await Promise.all(pods.map(({ metadata }) => rig.running(metadata.uid)));
    await rig.provider.close();
    rmSync(`${rig.stateDir}/backend`, { recursive: true });
    await rig.open({ node: { name: "n", inheritOwnerId: async () => undefined, awaitsPod: () => true } });
    for (const [index, pod] of pods.entries())
      expect(await rig.provider.adopt({ pod: { ...pod, status: seen[index].status } }, seen[index].jobId)).toBe(true);
    for (const { uid } of seen) {
      await rig.reach(uid, "Succeeded");
      expect(await rig.logs(uid)).toBe("once\n");
    }
  });
});
