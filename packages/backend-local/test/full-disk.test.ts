import { execFileSync } from "node:child_process";
import { mkdtempSync, rmdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { canRun } from "@podferry/lab";
import { expect, test } from "vitest";
import { openRig } from "./support/rig.ts";

test.runIf(canRun("local backend: full disk", process.getuid() === 0 ? [] : ["root"]))(
  "a log that fills the disk costs output, but neither the container nor its exit code",
  async (context) => {
    const disk = mkdtempSync(join(tmpdir(), "podferry-disk-"));
    execFileSync("mount", ["-t", "tmpfs", "-o", "size=256k", "podferry", disk]);
    context.onTestFinished(() => {
      execFileSync("umount", ["-l", disk]);
      rmdirSync(disk);
    });
    process.env.TMPDIR = disk;
    const rig = await openRig(context, { launcher: "plain" });
    const { ref, exitCode, log } = await rig.run("yes | head -c 600000 && exit 7");
    expect([exitCode, log.length > 100_000, log.length < 600_000]).toEqual([7, true, true]);

    const next = rig.spec("echo ran");
    const first = await rig.runtime.start(next);
    expect(first).toMatchObject({ outcome: "not-created", message: expect.stringContaining("ENOSPC") });
    await rig.runtime.removeInstance(ref);
    await rig.runtime.start(next);
    expect([(await rig.wait(next.ref)).exitCode, await rig.log(next.ref)]).toEqual([0, "ran\n"]);
  },
);
