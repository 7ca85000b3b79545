import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { labAvailable, runLab } from "@podferry/lab";
import { eventually, scratchDir } from "@podferry/testkit";
import { FaultyLink } from "@podferry/testkit/faulty-link";
import { describe, expect, test } from "vitest";
import { labConfig } from "./support/lab-backend.ts";
import { expectPurgesToLoseNoPod, ownWorkDir } from "./support/purges.ts";

describe.runIf(labAvailable("the submit host's upkeep", "slurm")).concurrent("upkeep", () => {
  test("a purge loses no running, queued or new pod", (context) => expectPurgesToLoseNoPod(context, "slurm"));

  test("a directory that Slurm makes again for a cancelled job is removed", async (context) => {
    const { rig, workDir } = await ownWorkDir(context, "slurm", { queryIntervalSeconds: 3 });
    const uid = await rig.create("true", { metadata: { annotations: { "batch.podferry.io/preset": "later" } } });
    await rig.when(uid, ({ status }) => /BeginTime/.test(status.message));
    const dir = `${workDir}/jobs/${readdirSync(`${workDir}/jobs`)[0]}/${uid}`;
    await rig.provider.delete(uid);
    await rig.ended(uid);
    await rig.provider.forget(uid);
    mkdirSync(dir);
    await eventually(() => expect(existsSync(dir)).toBe(false));
  });

  test("the agent behind a connection that has gone silent ends, and another takes over", async (context) => {
    const login = (await labConfig("slurm")).ssh;
    const { link, ssh } = await FaultyLink.toSshd(login, `${scratchDir(context)}/known_hosts`);
    context.onTestFinished(() => link.close());
    const { rig, workDir } = await ownWorkDir(context, "slurm", { ssh: { ...ssh, keepAliveSeconds: 1.5 } });
    await rig.ended(await rig.create("true"));
    const agents = async () => (await runLab("slurm", "run", "pgrep", "-f", `cjs agent ${workDir}`)).split("\n");
    const [old] = await agents();
    link.silence();
    await eventually(async () => expect(await agents()).not.toContain(old));
    expect((await rig.ended(await rig.create("true"))).phase).toBe("Succeeded");
  });
});
