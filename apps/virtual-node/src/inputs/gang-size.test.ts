import { expect, test } from "vitest";
import { sizeIn } from "./gang-size.ts";

const jobs = (more) => [
  { template: { spec: {} } },
  { replicas: 2, template: { spec: { parallelism: 3, completions: 3 } }, ...more },
];

test.each([
  ["Job", { parallelism: 4, completions: 8 }, 4],
  ["Job", { parallelism: 4, completions: 2 }, 2],
  ["PodGroup", { minMember: 3 }, 3],
  ["JobSet", { replicatedJobs: jobs() }, 7],
  ["JobSet", { replicatedJobs: jobs({ dependsOn: [{ name: "first" }] }) }, undefined],
  ["JobSet", { replicatedJobs: jobs(), startupPolicy: { startupPolicyOrder: "InOrder" } }, undefined],
])("the gang of a %s with %j has %s pods", (kind, spec, size) => {
  expect(sizeIn(kind, spec)).toBe(size);
});
