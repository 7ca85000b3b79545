import { podRequests } from "@podferry/core/spec";
import fc from "fast-check";
import { expect, test } from "vitest";
import { allotGpus, placesOf } from "./allot.ts";
import { minorNumbersOf } from "./driver.ts";

const asking = (name, count, more) => ({ name, resources: { limits: { "nvidia.com/gpu": String(count) } }, ...more });
const podOf = (containers, initContainers = []) => ({ metadata: {}, spec: { containers, initContainers } });

test("containers that run together never share a GPU, and all fit in the pod's request", () => {
  const counts = (minLength) => fc.array(fc.nat(3), { minLength, maxLength: 4 });
  const property = fc.property(
    counts(1),
    fc.array(fc.tuple(fc.nat(3), fc.boolean()), { maxLength: 4 }),
    (apps, inits) => {
      const pod = podOf(
        apps.map((count, index) => asking(`app${index}`, count)),
        inits.map(([count, isSidecar], index) =>
          asking(`init${index}`, count, isSidecar && { restartPolicy: "Always" }),
        ),
      );
      const held = [];
      for (const container of [...pod.spec.initContainers, ...pod.spec.containers]) {
        const places = placesOf(pod, container, 0);
        expect(places).toHaveLength(Number(container.resources.limits["nvidia.com/gpu"]));
        expect(places.filter((place) => held.includes(place) || place >= podRequests(pod)["nvidia.com/gpu"])).toEqual(
          [],
        );
        if (container.restartPolicy || container.name.startsWith("app")) held.push(...places);
      }
    },
  );
  fc.assert(property, { seed: 1 });
});

test.each([
  [
    { CUDA_VISIBLE_DEVICES: "4,6,7", CUDA_DEVICE_ORDER: "PCI_BUS_ID" },
    { CUDA_VISIBLE_DEVICES: "6,7", CUDA_DEVICE_ORDER: "PCI_BUS_ID" },
  ],
  [{ _CONDOR_AssignedGPUs: "CUDA2, CUDA3, CUDA5", NVIDIA_VISIBLE_DEVICES: "none" }, { CUDA_VISIBLE_DEVICES: "3,5" }],
  [
    { ROCR_VISIBLE_DEVICES: "4,6,7", GPU_DEVICE_ORDINAL: "4,6,7" },
    { ROCR_VISIBLE_DEVICES: "6,7", GPU_DEVICE_ORDINAL: "0,1" },
  ],
  [{}, { CUDA_VISIBLE_DEVICES: "1,2" }],
])("the second container's share of %j", (job, expected) => {
  const pod = podOf([asking("a", 1), asking("b", 2)]);
  expect(allotGpus(pod, pod.spec.containers[1], job)).toEqual(expected);
});

test("a preset's GPUs go to the first app container, but a login's own variable gives none", () => {
  const pod = podOf([{ name: "a" }, { name: "b" }]);
  const shares = (job) => pod.spec.containers.map((container) => allotGpus(pod, container, job)?.CUDA_VISIBLE_DEVICES);
  expect(shares({ CUDA_VISIBLE_DEVICES: "0,1", SLURM_JOB_GPUS: "2,3" })).toEqual(["0,1", undefined]);
  expect(shares({ CUDA_VISIBLE_DEVICES: "0,1" })).toEqual([undefined, undefined]);
});

test("too few GPUs are an error, not a shared one", () => {
  const pod = podOf([asking("a", 1), asking("b", 1)]);
  expect(() => allotGpus(pod, pod.spec.containers[1], { CUDA_VISIBLE_DEVICES: "0" })).toThrow("too few GPUs");
});

test("an index or the start of a UUID leads to a device file, and a MIG slice to none", () => {
  const gpu = (bus, uuid, minor) =>
    `GPU ${bus}\n    Product Name  : X\n    GPU UUID      : ${uuid}\n    Minor Number  : ${minor}\n`;
  const report = `Attached GPUs : 2\n${gpu("0:1", "GPU-aa11", 3)}${gpu("0:2", "GPU-bb22", 0)}`;
  expect([["1"], ["GPU-aa", "GPU-bb22"], ["MIG-1"], ["2"]].map((ids) => minorNumbersOf(ids, report))).toEqual([
    [0],
    [3, 0],
    undefined,
    undefined,
  ]);
});
