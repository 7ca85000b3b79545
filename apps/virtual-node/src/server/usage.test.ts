import { expect, test } from "vitest";
import { UsageMeter } from "./usage.ts";

test("the pod's and node's CPU counters keep rising through a restart and an end", () => {
  const meter = new UsageMeter();
  const sample = (atMs, startedAtMs, seconds) => {
    const containers = seconds
      ? [{ name: "app", atMs, startedAtMs, cpuNanoseconds: seconds * 1e9, memoryBytes: 7 }]
      : [];
    return meter.sample([{ uid: "u", containers }], (uid) => ({ metadata: { uid } }), atMs);
  };
  expect(sample(10_000, 0, 5)).toMatchObject({ cpuNanoseconds: 5e9, nanoCores: 0.5e9, memoryBytes: 7 });
  expect(sample(12_000, 0, 7)).toMatchObject({ cpuNanoseconds: 7e9, nanoCores: 1e9 });
  expect(sample(20_000, 16_000, 1).pods).toMatchObject([
    { cpuNanoseconds: 8e9, containers: [{ cpuNanoseconds: 1e9 }] },
  ]);
  expect(sample(30_000)).toMatchObject({ cpuNanoseconds: 8e9, nanoCores: 0, memoryBytes: 0, pods: [] });
});
