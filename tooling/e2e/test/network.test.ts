import { readFileSync } from "node:fs";
import { labAvailable } from "@podferry/lab";
import { describe, expect, test } from "vitest";
import { describeClusterNetwork } from "./support/cluster-network.ts";
import { expectTwoPodsToMeet, runFile, TWO_PODS } from "./support/two-pods.ts";

// The other backends are in ../network, for `pnpm test:network`.
describe.runIf(labAvailable("the cluster's network", "kubelet", "images"))("podferry node", () => {
  describeClusterNetwork("the local backend", () => ({ uid: 65534 }));
});

describe.runIf(labAvailable("the pods of one run", "images")).concurrent("podferry run", () => {
  test("examples/two-pods.yaml", (context) => expectTwoPodsToMeet(context, {}));

  test("a pod has its name under a headless Service, and one pod's failure is the run's", async (context) => {
    const input = readFileSync(TWO_PODS, "utf8")
      .replace("  ports: [{ port: 80 }]", "  clusterIP: None")
      .replace("  restartPolicy: Never", "  restartPolicy: Never\n  hostname: first\n  subdomain: greeter")
      .replace("nc greeter 80", "nc first.greeter.default.svc 80")
      .replace("; done", "; done; exit 3");
    expect(await runFile(context, {}, "-", input)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("hello from"),
    });
  });

  test("pods that could not find each other are not run", async (context) => {
    const { exitCode, stderr } = await runFile(context, { launcher: "plain" }, TWO_PODS);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining("cannot reach each other through Services")]);
  });
});
