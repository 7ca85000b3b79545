import { execFileSync } from "node:child_process";
import { mkdtempSync, rmdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { canRun } from "@podferry/lab";
import { eventually, shell } from "@podferry/testkit";
import { TestProvider } from "@podferry/testkit/test-provider";
import { describe, expect, test, vi } from "vitest";
import { localBackend } from "../src/index.ts";
import { hasBubblewrap } from "./support/available.ts";
import { IDLE, openRig } from "./support/rig.ts";

function smallDisk({ onTestFinished }) {
  const disk = mkdtempSync(join(tmpdir(), "podferry-disk-"));
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=256k", "podferry", disk]);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    execFileSync("umount", ["-l", disk]);
    rmdirSync(disk);
  });
  return disk;
}

describe.runIf(canRun("local backend: full disk", process.getuid() === 0 ? [] : ["root"]))("on a full disk", () => {
  test("a log costs output, but neither the container nor its exit code", async (context) => {
    vi.stubEnv("TMPDIR", smallDisk(context));
    const rig = await openRig(context, { launcher: "plain" });
    const { ref, exitCode, log } = await rig.run("yes | head -c 600000 && exit 7");
    expect([exitCode, log.length > 100_000, log.length < 600_000]).toEqual([7, true, true]);

    const next = rig.spec("echo ran");
    const first = await rig.runtime.start(next);
    expect(first).toMatchObject({ outcome: "not-created", message: expect.stringContaining("ENOSPC") });
    await rig.runtime.removeInstance(ref);
    await rig.runtime.start(next);
    expect([(await rig.wait(next.ref)).exitCode, await rig.log(next.ref)]).toEqual([0, "ran\n"]);
  });

  test.runIf(hasBubblewrap).for(["a delete", "a restart and a delete"])(
    "%s ends the pod that filled it",
    async (how, context) => {
      const node = await TestProvider.open(localBackend, { launcher: "bubblewrap" }, { stateDir: smallDisk(context) });
      context.onTestFinished(() => node.provider.close());
      const journalFault = vi.spyOn(node.options.log, "error");
      const more = {
        // The journal must need more than the few blocks that a container's end gives back.
        image: "x".repeat(8000),
        volumeMounts: [{ name: "data", mountPath: "/data" }],
        readinessProbe: { exec: { command: ["true"] }, periodSeconds: 0.01 },
      };
      const uid = await node.create({
        containers: [shell("app", `cat /dev/zero >/data/all; ${IDLE}`, more)],
        volumes: [{ name: "data", emptyDir: {} }],
      });
      await eventually(() => expect(journalFault).toHaveBeenCalled());
      if (how !== "a delete") await node.provider.close().then(() => node.open());
      await eventually(() => node.provider.delete(uid, { gracePeriodSeconds: 0 }));
      expect((await node.ended(uid)).containerStatuses[0].state.terminated.exitCode).toBe(137);
      await node.provider.forget(uid);
    },
  );
});
