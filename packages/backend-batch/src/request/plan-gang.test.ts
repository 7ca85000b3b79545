import { byRank } from "@podferry/core/spec";
import { expect, test } from "vitest";
import { requestOptions } from "../schedulers/slurm-options.ts";
import { gangPlanOf, planGang } from "./plan-gang.ts";

const GANG = "batch.podferry.io/gang";
const plan = (metadata, { gangSize, gap } = {}) =>
  planGang({ pod: { metadata, spec: { hostNetwork: true } }, gangSize }, gap);
const KUEUE = {
  labels: { "kueue.x-k8s.io/pod-group-name": "g" },
  annotations: { "kueue.x-k8s.io/pod-group-total-count": "3" },
};

test.each([
  ["our annotations", { annotations: { [GANG]: "g", [`${GANG}-size`]: " 3 " } }, undefined],
  ["an Indexed Job", { annotations: { [GANG]: "g" }, ownerReferences: [{ kind: "Job", name: "j", uid: "1" }] }, 3],
  ["Kueue", KUEUE, undefined],
  ["a PodGroup", { labels: { "scheduling.x-k8s.io/pod-group": "g" } }, 3],
  [
    "coscheduling's labels",
    { labels: { "pod-group.scheduling.sigs.k8s.io/name": "g", "pod-group.scheduling.sigs.k8s.io/min-available": "3" } },
    undefined,
  ],
  ["a JobSet", { labels: { "jobset.sigs.k8s.io/jobset-name": "g" } }, 3],
])("a gang is known by %s", (_, metadata, gangSize) => {
  expect(plan(metadata, { gangSize })).toMatchObject({ gang: { name: "g", members: 3 }, refusals: [], warnings: [] });
});

test.each([
  [{ [GANG]: "g" }, undefined, "size is not known"],
  [{ [GANG]: "g", [`${GANG}-size`]: "two" }, undefined, "from 1 to 1024"],
  [{ [GANG]: "g", [`${GANG}-size`]: "1025" }, undefined, "from 1 to 1024"],
  [{ [`${GANG}-size`]: "2" }, undefined, "has no effect"],
  [{ [GANG]: "g", [`${GANG}-size`]: "2" }, "needs more", "which needs more"],
])("%j is refused", (annotations, gap, message) => {
  expect(plan({ annotations }, { gap }).refusals[0].message).toContain(message);
});

test("a pod that only another controller has marked runs alone where its gang cannot, with a warning", () => {
  const { gang, refusals, warnings } = plan(KUEUE, { gap: "needs more" });
  expect([gang, refusals, warnings.length]).toEqual([undefined, [], 1]);
});

test("ranks follow a JobSet's Jobs, then their indexes, then names", () => {
  const pod = (name, job, index) => ({
    metadata: {
      name,
      annotations: { "jobset.sigs.k8s.io/job-global-index": job, "batch.kubernetes.io/job-completion-index": index },
    },
  });
  const pods = [pod("a", "1", "10"), pod("b", "1", "9"), pod("z", "0", "0"), pod("p-10"), pod("p-2")];
  expect(pods.sort(byRank).map(({ metadata }) => metadata.name)).toEqual(["p-2", "p-10", "z", "b", "a"]);
});

test("each task gets the most that any member needs, where the largest would run", () => {
  const leader = { cpus: 4, memoryMiB: 1001, gpus: 0, partition: "cpu", directives: [] };
  const worker = { cpus: 2, memoryMiB: 500, gpus: 1, gpuKind: "a100", partition: "gpu", directives: [] };
  const { request } = gangPlanOf([leader, worker, worker].map((each) => ({ request: each })));
  expect(requestOptions(request).join(" ")).toBe(
    "--nodes=1-3 --ntasks=3 --cpus-per-task=4 --mem-per-cpu=251M --gpus-per-task=a100:1 --partition=gpu",
  );
});
