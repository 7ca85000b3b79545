import fc from "fast-check";
import { expect, test } from "vitest";
import { parseCondorStatus } from "../schedulers/htcondor-machines.ts";
import { parseSinfo } from "../schedulers/slurm-machines.ts";
import { capacityOf, factsOf, misfitOf } from "./machines.ts";

const MACHINES = parseSinfo(`Welcome
n1|cpu*|up|mixed|16|64000|(null)|
n1|debug|drain|mixed|16|64000|(null)|
g1|gpu|up|drained|8|128000|gpu:a100:2(S:0,1),gpu:v100:1,tmp:100G|
g2|gpu|up|idle*|8|128000|gpu:mi250x:4|
`);

test("capacity counts each machine once, and the facts name GPU kinds and partitions that are out", () => {
  expect(capacityOf(MACHINES)).toEqual({ cpu: "32", memory: "320000Mi", "nvidia.com/gpu": "3", "amd.com/gpu": "4" });
  expect(factsOf(MACHINES)).toEqual({
    gpuKinds: ["a100", "mi250x", "v100"],
    outages: ["partition debug is drained", "partition gpu has no machine in service"],
  });
  const slots = parseCondorStatus("slot1@a\t8\t1000\t2\tfalse\tNVIDIA A100-SXM4-40GB\nslot1@b\t4\t500\t0\ttrue\t\n");
  expect([capacityOf(slots).cpu, factsOf(slots)]).toEqual(["12", { gpuKinds: ["nvidia-a100-sxm4-40gb"], outages: [] }]);
});

test.each([
  [{ cpus: 16 }, true],
  [{ cpus: 17 }, false],
  [{ cpus: 16, partition: "gpu" }, false],
  [{ cpus: 16, memoryMiB: 100_000 }, false],
  [{ gpus: 4 }, true],
  [{ gpus: 2, gpuKind: "v100" }, false],
  [{ cpus: 8, tasks: 4 }, true],
  [{ cpus: 8, tasks: 5 }, false],
  [{ cpus: 99, directives: ["--cpus-per-task=1"] }, true],
  [{ cpus: 99, partition: "hidden" }, true],
])("%j may start: %s", (request, mayStart) => {
  expect(misfitOf({ cpus: 1, gpus: 0, directives: [], ...request }, MACHINES) === undefined).toBe(mayStart);
});

test("no output makes a machine of a size that is no number", () => {
  const text = fc.array(fc.constantFrom("|", "\t", "\n", "1", "gpu:", "(", ")", ",", ":", "x", "__proto__"), {
    size: "large",
  });
  const property = fc.property(text, (parts) => {
    const machines = [parseSinfo, parseCondorStatus].flatMap((parse) => parse(parts.join("")));
    expect(JSON.stringify(capacityOf(machines))).not.toMatch(/NaN|null/);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
