import { copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@podferry/testkit";
import { IS_FULL_MATRIX } from "@podferry/testkit/matrix";
import { expect, test } from "vitest";
import { becomeUser, NOBODY } from "./support/accounts.ts";
import { lab } from "./support/available.ts";
import { launcherSuites, outsideLauncherSuites } from "./support/launcher-suites.ts";
import { openRig } from "./support/rig.ts";

// For anyone but root, launchers.test.ts has already shown all this.
becomeUser(NOBODY);

// The sanitized build runs the native cases as this user, and the plain launcher is the same for every user.
(IS_FULL_MATRIX ? launcherSuites : outsideLauncherSuites)("LAB_BUSYBOX_DIR");

test.runIf(lab)("a SIF that is unpacked can be entered, and is still there afterwards", async (context) => {
  const apptainer = { command: lab("LAB_APPTAINER"), options: ["--unsquash"] };
  const rig = await openRig(context, { launcher: "apptainer", apptainer });
  const name = join(scratchDir(), "own.sif");
  copyFileSync(lab("LAB_BUSYBOX_SIF"), name);
  const ref = await rig.startIdle("touch /bin/new", { image: { name } });
  expect(await rig.exec(ref, "ls /bin/new")).toMatchObject({ stdout: "/bin/new\n" });
  expect(existsSync(name)).toBe(true);
});
