import { labAvailable, publicBusybox, runLab, startLab } from "@podferry/lab";
import { eventually, shell } from "@podferry/testkit";
import { runDoctor } from "@podferry/testkit/test-provider";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { slurmBackend } from "../src/index.ts";
import { openRig } from "../test/support/rig.ts";
import { siteConfig } from "./support/site-backend.ts";

describe.runIf(labAvailable("teams", "site", "images"))("teams on Slurm", () => {
  const admin = (...command) => runLab("site", "run", ...command);
  let rig;
  let written;
  beforeAll(async () => {
    const lab = await startLab("site");
    const { ssh } = await siteConfig();
    const own = { ssh: { ...ssh, user: lab("LAB_SECOND_USER") }, workDir: lab("LAB_SECOND_WORKDIR") };
    written = await siteConfig("site", {
      allowedAnnotations: ["preset", "directives"],
      presets: { other: { account: "physics", directives: ["--account=physics", "--gres=gpu:1"] } },
      pools: { short: { cpus: 1, memoryMiB: 256, account: "biology" } },
      teams: [
        { namespaces: ["physics-*"], job: { account: "physics" }, pool: "short" },
        { namespaces: ["biology"], job: { account: "biology" }, presets: ["other"] },
        { namespaces: ["chemistry"], job: { account: "chemistry" }, ...own },
      ],
    });
    rig = await openRig("slurm", written, { settings: { images: publicBusybox(await startLab("images")) } });
  });
  afterAll(() => rig.close());

  async function chargeOf(uid) {
    await rig.reach(uid, "Succeeded");
    const ask = () => admin("sacct", "-a", "-X", "-n", "-P", "-o", "User,Account", "-j", rig.report(uid).jobId);
    return eventually(async () => /^\w+\|\w+/.exec(await ask())[0]);
  }

  test("sacct shows each team's pods under its own account, and its own user, across a restart", async () => {
    const uids = await Promise.all(
      ["physics-a", "biology", "chemistry"].map((namespace) =>
        rig.create("sleep 3; echo hi", { metadata: { namespace } }),
      ),
    );
    await Promise.all(uids.map((uid) => rig.when(uid, ({ jobId }) => jobId)));
    await rig.provider.close();
    await rig.open();
    expect(await Promise.all(uids.map(chargeOf))).toEqual(["podlab|physics", "podlab|biology", "podteam|chemistry"]);
    for (const uid of uids) expect(await rig.logs(uid)).toBe("hi\n");
  });

  test("a preset changes no team's account, and gives no GPU that the pod did not request", async () => {
    const metadata = { namespace: "biology", annotations: { "batch.podferry.io/preset": "other" } };
    const uid = await rig.create({ containers: [shell("app", 'echo "[$CUDA_VISIBLE_DEVICES]"')] }, { metadata });
    expect([await chargeOf(uid), await rig.logs(uid)]).toEqual(["podlab|biology", "[]\n"]);
  });

  test("doctor tries each login", async () => {
    const checks = await runDoctor(slurmBackend, written);
    const trials = checks.filter(({ name }) => name.startsWith("trial job"));
    expect(trials).toMatchObject([
      { name: "trial job", result: "ok" },
      { name: "trial job (chemistry)", result: "ok" },
    ]);
  });
});
