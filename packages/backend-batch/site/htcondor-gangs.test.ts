import { labAvailable, publicBusybox, runLab, startLab } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { defaultedPod } from "@podferry/testkit/test-provider";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { labConfig } from "../test/support/lab-backend.ts";
import { isDisrupted } from "../test/support/pools.ts";
import { openRig } from "../test/support/rig.ts";

const DEDICATED = { service: "htcondor", instance: 2, env: { LAB_DEDICATED: "true" } };
const WAITS = "trap 'echo stopped; exit 0' TERM; echo $PODFERRY_GANG_RANK of $PODFERRY_GANG_PEERS; sleep 600 & wait";
const metadataOf = (index, size) => ({
  name: `crew-${index}`,
  annotations: { "batch.podferry.io/gang": "crew", "batch.podferry.io/gang-size": String(size) },
});

describe.runIf(labAvailable("gangs on HTCondor", "htcondor", "images"))("a gang on HTCondor", () => {
  afterAll(() => runLab(DEDICATED, "down"));
  async function open(target, keys) {
    const settings = { images: publicBusybox(await startLab("images")) };
    const rig = await openRig("htcondor", await labConfig(target, { launcher: "auto", ...keys }), { settings });
    onTestFinished(() => rig.close());
    const gang = (...specs) =>
      Promise.all(specs.map((spec, index) => rig.create(spec, { metadata: metadataOf(index, specs.length) })));
    const untilUp = (uid) => eventually(async () => expect(await rig.logs(uid)).toContain(" of "));
    return { rig, gang, untilUp };
  }

  test.each([false, true])(
    "runs in the parallel universe, and stops when a member goes (shared files: %s)",
    async (sharedFileSystem) => {
      const { rig, gang, untilUp } = await open(DEDICATED, { sharedFileSystem });
      const [first, ...others] = await gang("true", WAITS, WAITS);
      await rig.reach(first, "Succeeded");
      await Promise.all(others.map(untilUp));
      await rig.provider.delete(others[0]);
      const status = await rig.ended(others[1]);
      expect([status.reason, isDisrupted(status)]).toEqual(["GangMemberFailed", true]);
      expect(await rig.logs(others[1])).toBe("2 of crew-0,crew-1,crew-2\nstopped\n");
      expect(new Set(rig.uids.map((uid) => rig.report(uid).jobId)).size).toBe(1);
    },
  );

  test("stops when a member's runner is killed", async () => {
    const { rig, gang, untilUp } = await open(DEDICATED);
    const uids = await gang(WAITS, WAITS);
    await Promise.all(uids.map(untilUp));
    await runLab(DEDICATED, "run", "pkill", "-KILL", "--newest", "--full", `cjs gang chirp .*${uids[0]}`);
    const statuses = await Promise.all(uids.map((uid) => rig.ended(uid)));
    expect(statuses.map(({ reason }) => reason).sort()).toEqual(["GangMemberFailed", "JobLost"]);
  });

  test("is refused by name where the pool has no parallel universe", async () => {
    const { rig } = await open("htcondor");
    const { refusals } = await rig.provider.create({ pod: defaultedPod("true", metadataOf(0, 2)) });
    expect(refusals).toMatchObject([
      { message: expect.stringContaining("no machine of this pool has a dedicated scheduler") },
    ]);
  });
});
