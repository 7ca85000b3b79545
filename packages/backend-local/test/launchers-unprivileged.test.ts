import { copyFileSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { becomeUser, NOBODY } from "./support/accounts.ts";
import { lab } from "./support/available.ts";
import { launcherSuites } from "./support/launcher-suites.ts";
import { openRig } from "./support/rig.ts";

// For anyone but root, launchers.test.ts has already shown all this.
becomeUser(NOBODY);

launcherSuites("LAB_BUSYBOX_DIR");

test.runIf(lab)("a SIF that is unpacked can be entered, and is still there afterwards", async (context) => {
  const apptainer = { command: lab("LAB_APPTAINER"), options: ["--unsquash"] };
  const rig = await openRig(context, { launcher: "apptainer", apptainer });
  const dir = mkdtempSync(join(tmpdir(), "podferry-sif-"));
  context.onTestFinished(() => rmSync(dir, { recursive: true }));
  const name = join(dir, "own.sif");
  copyFileSync(lab("LAB_BUSYBOX_SIF"), name);
  const ref = await rig.startIdle("touch /bin/new", { image: { name } });
  expect(await rig.exec(ref, "ls /bin/new")).toMatchObject({ stdout: "/bin/new\n" });
  expect(existsSync(name)).toBe(true);
});
