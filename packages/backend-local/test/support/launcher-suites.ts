import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { findTool } from "../../src/processes/find-command.ts";
import { hasBubblewrap, lab } from "./available.ts";
import { isolationCases } from "./isolation-cases.ts";
import { nativeSuites } from "./native-cases.ts";
import { processCases } from "./process-cases.ts";
import { openRig } from "./rig.ts";

/** The same cases for every launcher, as whichever user this process is. */
export function launcherSuites(apptainerImage) {
  nativeSuites();
  plainSuites();
  outsideLauncherSuites(apptainerImage);
}

export function plainSuites() {
  describe.concurrent("plain", () => {
    processCases((context) => openRig(context, { launcher: "plain" }));
  });
}

export function outsideLauncherSuites(apptainerImage) {
  describe.runIf(hasBubblewrap).concurrent("bubblewrap", () => {
    const open = (context, podSpec, more) => openRig(context, { launcher: "bubblewrap", ...more }, podSpec);
    processCases(open);
    isolationCases(open);

    test("runAsUser holds for the command and for exec", async (context) => {
      const rig = await open(context);
      for (const id of [1234, 0]) {
        const security = { runAsUser: id, runAsGroup: 99 };
        const report = "echo $(id -u):$(id -g) $(grep CapEff /proc/self/status) >/dev/stderr";
        const ref = await rig.startIdle(report, { security });
        const expected = `${id}:99 CapEff: 0000000000000000\n`;
        expect([await rig.log(ref), (await rig.exec(ref, report)).stderr]).toEqual([`${expected}up\n`, expected]);
      }
    });

    test("a file mounts into a large directory of the host's", async (context) => {
      const rig = await open(context);
      const mounts = [{ source: findTool("busybox"), target: "/bin/echo-podferry/echo", readOnly: true }];
      expect(await rig.run(["/bin/echo-podferry/echo", "hi"], { mounts })).toMatchObject({ log: "hi\n" });
      expect(existsSync("/bin/echo-podferry")).toBe(false);
    });

    test("hostDirectories are shown read-only, less the state directory", async (context) => {
      const rig = await openRig(context, { launcher: "bubblewrap", hostDirectories: ["/tmp", import.meta.dirname] });
      const env = { STATE: rig.stateDir, SOURCE: import.meta.filename };
      const script = 'ls -A "$STATE"; test -f "$SOURCE" && test ! -w "$SOURCE"';
      const settings = { env, security: { readOnlyRootFilesystem: true } };
      expect(await rig.run(script, settings)).toMatchObject({ exitCode: 0, log: "" });
    });
  });

  describe.runIf(lab).concurrent("apptainer", () => {
    const open = (context, podSpec, more) =>
      openRig(
        context,
        { launcher: "apptainer", apptainer: { command: lab("LAB_APPTAINER") }, image: lab(apptainerImage), ...more },
        podSpec,
      );
    processCases(open);
    isolationCases(open);
  });
}
