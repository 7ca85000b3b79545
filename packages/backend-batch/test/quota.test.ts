import { labAvailable, runLab } from "@podferry/lab";
import { eventually } from "@podferry/testkit";
import { describe, expect, test } from "vitest";
import { labConfig } from "./support/lab-backend.ts";
import { openRig } from "./support/rig.ts";

describe.runIf(labAvailable("a full quota at a batch site", "slurm"))("a full quota", () => {
  test("delays a new pod and a running pod's logs and final status, and loses none", async () => {
    const admin = (script, ...args) => runLab("slurm", "run", "sh", "-c", script, "sh", ...args);
    const raw = await labConfig("slurm");
    const workDir = `${raw.workDir}-${crypto.randomUUID()}`;
    const jobs = `${workDir}/jobs`;
    await admin(
      'install -d -o "$2" "$1" "$1/jobs" && mount -t tmpfs -o size=2m quota "$1/jobs"',
      workDir,
      raw.ssh.user,
    );
    try {
      const rig = await openRig("slurm", { ...raw, workDir });
      try {
        const running = await rig.create("until [ -e /tmp/go ]; do sleep 0.2; done; seq 100000; exit 5");
        await rig.running(running);
        await admin('cat /dev/zero >"$1/filler" 2>/dev/null; :', jobs);
        const late = await rig.create("echo once");
        await rig.when(late, ({ status }) => /ENOSPC/.test(status.message));
        await rig.exec(running, ["touch", "/tmp/go"]).catch(() => {});
        await eventually(() => expect(rig.exec(running, ["true"])).rejects.toThrow());
        await admin('rm "$1/filler"', jobs);
        expect((await rig.ended(running)).containerStatuses[0].state.terminated.exitCode).toBe(5);
        const lines = Array.from({ length: 100_000 }, (_, index) => `${index + 1}\n`);
        expect((await rig.logs(running)) === lines.join("")).toBe(true);
        expect((await rig.ended(late)).phase).toBe("Succeeded");
        expect(await rig.logs(late)).toBe("once\n");
      } finally {
        await rig.close();
      }
    } finally {
      await eventually(() => admin('umount --lazy "$1/jobs" && rm -rf --one-file-system "$1"', workDir));
    }
  });
});
