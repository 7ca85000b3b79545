import { readdirSync, readFileSync, rmdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { canRun } from "@podferry/lab";
import { eventually, scratchDir } from "@podferry/testkit";
import { describe, expect, test, vi } from "vitest";
import { delegatedCgroup, limitedCgroup } from "../src/limits/cgroups.ts";
import { lab } from "./support/available.ts";
import { openNative } from "./support/native-cases.ts";
import { openRig } from "./support/rig.ts";

const [memory, cpu] = ["memory", "cpu"].map((controller) => delegatedCgroup(controller, false));
const limited = (limits) => ({ container: { resources: { limits } } });

describe.runIf(lab && canRun("cgroup limits", memory && cpu ? [] : ["a delegated cgroup"]))(
  "with a delegated cgroup",
  () => {
    test("a container is throttled at its CPU limit, and its cgroups go with it", async (context) => {
      const rig = await openNative(context);
      const ours = ({ dir }) => readdirSync(dir).filter((name) => name.includes(rig.sandbox.ref.podUid));
      const ref = await rig.start("while :; do :; done", limited({ cpu: "50m", memory: "64Mi" }));
      await eventually(() =>
        expect(readFileSync(join(cpu.dir, ours(cpu)[0], "cpu.stat"), "utf8")).toMatch(/nr_throttled [1-9]/),
      );
      await rig.runtime.signal(ref, "kill");
      await rig.wait(ref);
      expect([ours(cpu), ours(memory)]).toEqual([[], []]);
    });

    test("a container without a limit, killed by the job's cgroup, is OOMKilled", async (context) => {
      const job = limitedCgroup(memory, `job-${process.pid}`, "memory", 400 * 2 ** 20);
      writeFileSync(join(job.dir, "cgroup.procs"), String(process.pid));
      context.onTestFinished(async () => {
        writeFileSync(join(memory.dir, memory.version === 2 ? "podferry" : "", "cgroup.procs"), String(process.pid));
        await eventually(() => rmdirSync(job.dir));
      });
      const rig = await openNative(context);
      const [bystander, ended] = [await rig.startIdle(), await rig.run("exec dd if=/dev/zero of=/dev/null bs=1000M")];
      expect(ended).toMatchObject({ exitCode: 137, reason: "OOMKilled" });
      await rig.runtime.signal(bystander, "kill");
      expect((await rig.wait(bystander)).reason).toBeUndefined();
      // Here only the largest process is killed, and its shell passes that on.
      const plain = await openRig(context, { launcher: "plain" });
      expect(await plain.run("dd if=/dev/zero of=/dev/null bs=1000M; exit $?")).toMatchObject({ reason: "OOMKilled" });
    });
  },
);

test.runIf(lab)("a container with a GPU gets the driver's files, and another gets none", async (context) => {
  const driver = scratchDir();
  writeFileSync(join(driver, "libcuda.so.1"), "the host's driver\n");
  const report = [0, 1]
    .map((index) => `GPU 0000:0${index}:00.0\n    GPU UUID : GPU-${index}\n    Minor Number : ${index}`)
    .join("\n");
  writeFileSync(join(driver, "nvidia-smi"), `#!/bin/sh\necho "${report}"`, { mode: 0o755 });
  const job = { PATH: `${driver}:${process.env.PATH}`, LD_LIBRARY_PATH: driver, CUDA_VISIBLE_DEVICES: "1" };
  for (const [name, value] of Object.entries(job)) vi.stubEnv(name, value);
  context.onTestFinished(() => void vi.unstubAllEnvs());

  const rig = await openNative(context, { gpus: true });
  const script =
    'echo "[$CUDA_VISIBLE_DEVICES] $LD_LIBRARY_PATH"; cat /usr/local/nvidia/lib64/libcuda.so.1 2>/dev/null; which nvidia-smi';
  const env = { LD_LIBRARY_PATH: "/own" };
  expect((await rig.run(script, { env, ...limited({ "nvidia.com/gpu": "1" }) })).log).toBe(
    "[0] /own:/usr/local/nvidia/lib64\nthe host's driver\n/usr/local/nvidia/bin/nvidia-smi\n",
  );
  expect((await rig.run(script, { env })).log).toBe("[] /own\n");
});
