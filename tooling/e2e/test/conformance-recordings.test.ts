import { kubeletResult, play, RECORDINGS, SCENARIOS } from "@podferry/conformance/internal";
import { labAvailable } from "@podferry/lab";
import { Cluster } from "@podferry/testkit/cluster";
import { beforeAll, describe, expect, test } from "vitest";
import { withClusterPod } from "../src/conformance/cluster-subject.ts";

/** One of each kind of step. `pnpm --filter @podferry/e2e record` asks about them all. */
const SAMPLE = [
  "sidecar-order",
  "restart-rules",
  "delete-gracefully",
  "init-fails",
  "env-sources",
  "volume-kinds",
  "released-steps",
  "exec",
  "image-layers",
];

describe.runIf(labAvailable("conformance recordings", "kubelet", "images"))("the recordings are current", () => {
  let cluster;
  beforeAll(async () => {
    cluster = await Cluster.start("kubelet");
  });

  test("they come from the minor version that the lab runs", async () => {
    const minor = (version) => version.split(".", 2).join(".");
    const { status } = await cluster.api("GET", "/api/v1/nodes/kubelet");
    const recorded = new Set(Object.values(RECORDINGS).map(({ kubelet }) => minor(kubelet)));
    expect([...recorded]).toEqual([minor(status.nodeInfo.kubeletVersion)]);
  });

  test.concurrent.for(SAMPLE)("the kubelet still does as recorded in %s", async (name) => {
    const scenario = SCENARIOS[name];
    const expected = kubeletResult(name, scenario);
    const replay = (pod) => play(scenario, pod, { timeoutMs: 150_000, expected });
    expect(await withClusterPod(cluster, "kubelet", [name, scenario], replay)).toEqual(expected);
  });
});
