import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "@podferry/testkit";
import { inFullMatrix } from "@podferry/testkit/matrix";
import { describe, expect, test } from "vitest";
import { processes } from "../src/processes/process-table.ts";
import { descendantsOf, sendSignal } from "../src/processes/process-tree.ts";
import { hasBubblewrap, lab } from "./support/available.ts";
import { IDLE, NEVER, openRig } from "./support/rig.ts";

function startElsewhere({ onTestFinished }, rig, options, specs) {
  const starter = fork(join(import.meta.dirname, "support/starter.ts"), {
    execArgv: ["--import", "tsx"],
    serialization: "advanced",
  });
  onTestFinished(() => void starter.kill("SIGKILL"));
  starter.send({ options: { ...options, stateDir: rig.stateDir, trusted: true }, dir: rig.sandbox.dir, specs });
  return starter;
}

function editClaim(rig, change) {
  const path = join(rig.sandbox.dir, "c0.0", "claim");
  const original = readFileSync(path, "utf8");
  writeFileSync(path, `${JSON.stringify({ ...JSON.parse(original), ...change })}\n`);
  return () => writeFileSync(path, original);
}

describe.concurrent("after podferry dies", () => {
  test.for([1, 3, ...inFullMatrix(0, 2, 4, 5)])(
    "a kill while starting (round %i) runs each command once",
    async (round, context) => {
      const rig = await openRig(context, { launcher: "plain" });
      const env = { STARTS: join(rig.stateDir, "starts") };
      const specs = Array.from({ length: 12 }, (_, n) => rig.spec(`echo ${n} >>"$STARTS"; exit ${n}`, { env }));
      const starter = startElsewhere(context, rig, { launcher: "plain" }, specs);
      await once(starter, "message");
      setTimeout(() => starter.kill("SIGKILL"), 3 + round * 7);
      await once(starter, "exit");
      for (const spec of specs) if (!(await rig.runtime.recover(spec.ref))) await rig.runtime.start(spec);
      const exits = await Promise.all(specs.map(({ ref }) => rig.wait(ref)));
      const numbers = [...specs.keys()];
      expect(exits.map(({ exitCode }) => exitCode)).toEqual(numbers);
      expect(
        readFileSync(env.STARTS, "utf8")
          .trim()
          .split("\n")
          .map(Number)
          .sort((a, b) => a - b),
      ).toEqual(numbers);
      await rig.untilNothingRuns();
    },
  );

  test("a torn claim means that nothing ran", async (context) => {
    const rig = await openRig(context, { launcher: "plain" });
    mkdirSync(join(rig.sandbox.dir, "c0.0"));
    writeFileSync(join(rig.sandbox.dir, "c0.0", "claim"), "");
    expect(await rig.run("echo ran")).toMatchObject({ exitCode: 0, log: "ran\n" });
  });

  test.for([{ boot: "earlier" }, { bornMs: -60_000 }])(
    "a claim with %j is lost, and its pid's new owner is left alone",
    async (change, context) => {
      const rig = await openRig(context, { launcher: "plain" });
      const ref = await rig.startIdle("trap 'exit 5' TERM");
      const restore = editClaim(rig, change);
      await rig.reopen();
      await rig.runtime.signal(ref, "kill");
      expect(await rig.wait(ref)).toEqual({ outcome: "lost" });
      restore();
      await rig.runtime.signal(ref, "stop");
      expect(await rig.wait(ref)).toMatchObject({ exitCode: 5 });
    },
  );

  test("a reboot loses the sandbox, and a start that left no trace is not repeated", async (context) => {
    const rig = await openRig(context, { launcher: "plain" });
    const { ref } = rig.spec("true");
    writeFileSync(join(rig.sandbox.dir, "boot"), "earlier");
    await rig.runtime.waitSandbox(rig.sandbox.ref, NEVER);
    expect([(await rig.runtime.recover(ref)).outcome, await rig.wait(ref)]).toEqual(["started", { outcome: "lost" }]);
    await rig.runtime.prepareSandbox(rig.sandbox);
    await expect(rig.runtime.waitSandbox(rig.sandbox.ref, AbortSignal.timeout(20))).rejects.toThrow();
  });

  test("a newer format is refused and left untouched", async (context) => {
    const rig = await openRig(context, { launcher: "plain" });
    const { ref } = await rig.run("echo kept");
    const restore = editClaim(rig, { version: 2 });
    await expect(rig.runtime.removeInstance(ref)).rejects.toThrow("newer podferry");
    restore();
    expect(await rig.log(ref)).toBe("kept\n");
  });
});

const apptainer = (image) =>
  lab && { launcher: "apptainer", apptainer: { command: lab("LAB_APPTAINER") }, image: lab(image) };

describe.concurrent.for(
  [
    { launcher: "plain" },
    hasBubblewrap && { launcher: "bubblewrap" },
    apptainer("LAB_BUSYBOX_DIR"),
    apptainer("LAB_BUSYBOX_SIF"),
  ].filter(Boolean),
)("in a batch job, under $launcher $image", (options) => {
  async function startInJob(context, script) {
    const rig = await openRig(context, options);
    const spec = rig.spec(`${script}; echo up; ${IDLE}`);
    const starter = startElsewhere(context, rig, { ...options, inJob: true }, [spec]);
    await rig.untilLogged(spec.ref, "up");
    return { rig, starter, ref: spec.ref, pids: [...descendantsOf(starter.pid)] };
  }

  test("no process outlives the runner", async (context) => {
    const { rig, starter, pids } = await startInJob(context, "trap '' TERM");
    starter.kill("SIGKILL");
    await rig.untilNothingRuns();
    await eventually(() => expect(pids.filter(processes.find)).toEqual([]));
  });

  // A signal to every process also ends the process that serves a SIF.
  if (options.image?.endsWith(".sif")) return;

  test.runIf(hasBubblewrap)(
    "a stop repeats no SIGTERM that the scheduler has sent to every process",
    async (context) => {
      const rig = await openRig(context, { ...options, inJob: true });
      const holder = Number(readlinkSync(rig.runtime.memoryDir).split("/")[2]);
      const trap = "trap 'echo term' TERM";
      const before = await rig.startIdle(trap);
      sendSignal(holder, "SIGTERM");
      const after = await rig.startIdle(trap);
      for (const ref of [before, after]) await rig.runtime.signal(ref, "stop");
      await rig.untilLogged(after, "term");
      expect(await rig.log(before)).toBe("up\n");
    },
  );

  test("SIGTERM to every process loses no exit code", async (context) => {
    const { rig, ref, pids } = await startInJob(context, "trap 'sleep 0.3; echo saved; exit 6' TERM");
    for (const pid of pids) sendSignal(pid, "SIGTERM");
    expect(await rig.wait(ref)).toMatchObject({ exitCode: 6 });
    expect(await rig.log(ref)).toContain("saved\n");
  });
});
