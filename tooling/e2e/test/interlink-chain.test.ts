import { readFileSync } from "node:fs";
import { labAvailable, labLogin, startLab } from "@podferry/lab";
import { eventually, shell } from "@podferry/testkit";
import { IS_FULL_MATRIX } from "@podferry/testkit/matrix";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { type SiteChain, startSiteChain } from "../src/site/site-chain.ts";

const EXAMPLES = {
  "hello-world": {
    phase: "Succeeded",
    exitCodes: { english: 0, french: 0, italian: 0 },
    logs: { french: "Bonjour, le monde\n" },
  },
  "one-container-fails": {
    phase: "Failed",
    exitCodes: { fails: 1, succeeds: 0, "succeeds-later": 0 },
    logs: { "succeeds-later": "succeeding later\n" },
  },
};

/** The pods start together, so on a busy machine each ends only when nearly all do. */
const ALL_PODS_MS = 420_000;

function orders(items) {
  if (items.length <= 1) return [items];
  return items.flatMap((item) => orders(items.filter((other) => other !== item)).map((rest) => [item, ...rest]));
}

const CASES = Object.entries(EXAMPLES).flatMap(([example, expected]) => {
  const { spec } = parse(readFileSync(new URL(`../../../examples/${example}.yaml`, import.meta.url), "utf8"));
  const all = IS_FULL_MATRIX ? orders(spec.containers) : [spec.containers.toReversed()];
  return all.map((containers, index) => ({
    name: `${example}-${index}`,
    spec: { ...spec, containers },
    ...expected,
  }));
});

const SITES = {
  docker: async () => ({ backend: { type: "docker", host: (await startLab("docker"))("DOCKER_HOST") } }),
  htcondor: async () => {
    const lab = await startLab("htcondor");
    const ssh = labLogin(lab);
    return {
      backend: {
        type: "htcondor",
        ssh,
        workDir: `${lab("LAB_SSH_WORKDIR")}/interlink`,
        launcher: "bubblewrap",
        queryIntervalSeconds: 2,
      },
    };
  },
};

for (const [backend, configOf] of Object.entries(SITES).filter(([name]) => IS_FULL_MATRIX || name === "htcondor")) {
  const title = `API server → podferry node → oauth2-proxy → podferry serve → ${backend}`;
  describe.runIf(labAvailable(title, "cluster", backend))(title, { timeout: ALL_PODS_MS + 60_000 }, () => {
    let chain: SiteChain;
    beforeAll(async () => {
      chain = await startSiteChain(await configOf());
      await Promise.all(CASES.map(({ name, spec }) => chain.node.createPod(name, spec)));
    });
    afterAll(() => chain?.cleanUp());

    test.concurrent.for(CASES)("$name ends $phase", async ({ name, phase, exitCodes, logs }) => {
      const { status } = await chain.node.waitForPod(name, phase, ALL_PODS_MS);
      const ends = (list) => Object.fromEntries(list.map((each) => [each.name, each.state.terminated.exitCode]));
      expect(ends(status.containerStatuses)).toEqual(exitCodes);
      expect(ends(status.initContainerStatuses)).toEqual({ first: 0, second: 0 });
      const [first, second] = status.initContainerStatuses.map(({ state }) => state.terminated);
      expect(first.finishedAt <= second.startedAt).toBe(true);
      for (const { state } of status.containerStatuses)
        expect(second.finishedAt <= state.terminated.startedAt).toBe(true);
      for (const [container, log] of Object.entries(logs)) expect(await chain.node.logs(name, { container })).toBe(log);
    });

    test("no log is lost on its way through the proxy", async () => {
      await chain.node.waitForPod("hello-world-0", "Succeeded", ALL_PODS_MS);
      const seen = new Set();
      const reader = async () => {
        for (let read = 0; read < 50; read++) seen.add(await chain.node.logs("hello-world-0", { container: "french" }));
      };
      await Promise.all(Array.from({ length: 4 }, reader));
      expect([...seen]).toEqual(["Bonjour, le monde\n"]);
    });

    test("kubectl exec gets through, before and after both daemons restart", async () => {
      const { node, site, proxyUrl } = chain;
      expect((await fetch(`${proxyUrl}/podferry/v1`, { headers: { accept: "application/json" } })).status).toBe(401);
      await node.createPod("idle", { containers: [shell("app", "trap 'exit 0' TERM; sleep 300 & wait")] });
      const before = await node.waitForPod("idle", "Ready");
      const exec = () => node.tryKubectl(["exec", "-i", "idle", "--", "sh", "-c", "cat; exit 7"], { input: "through" });
      expect(await exec()).toMatchObject({ code: 7, stdout: "through" });

      await site.daemon.stop();
      await node.restart();
      await site.start();
      await eventually(async () => expect(await exec()).toMatchObject({ code: 7, stdout: "through" }));
      expect((await node.getPod("idle")).status.containerStatuses).toEqual(before.status.containerStatuses);
    });
  });
}
