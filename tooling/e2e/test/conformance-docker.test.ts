import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { kubeletResult, play, SCENARIOS } from "@podferry/conformance/internal";
import { labAvailable, startLab } from "@podferry/lab";
import { Cluster } from "@podferry/testkit/cluster";
import { DOCKER_DIFFERS, sampleOf } from "@podferry/testkit/conformance";
import { startNode } from "@podferry/testkit/test-node";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { withClusterPod } from "../src/conformance/cluster-subject.ts";
import { playThroughRun, runCanExpress } from "../src/conformance/run-subject.ts";

const timeoutMs = 150_000;
const options = { concurrent: true, timeout: 4 * timeoutMs };

async function exampleScenario(name) {
  const { spec } = parse(await readFile(new URL(`../../../examples/${name}.yaml`, import.meta.url), "utf8"));
  const logs = [...spec.initContainers, ...spec.containers].map(({ name }) => ({ see: "logs", of: name }));
  return [name, { spec, steps: [{ see: "status", when: "ended" }, ...logs] }];
}

const examples = await Promise.all(["hello-world", "one-container-fails"].map(exampleScenario));
const entriesOf = (names) => [
  ...sampleOf(names).flatMap(({ name }) => (name in SCENARIOS ? [[name, SCENARIOS[name]]] : [])),
  ...examples,
];

// The backend gets the whole suite in its own package. These add each kind of step, and what the command itself does.
const throughRun = entriesOf(["delete-gracefully", "init-fails", "env-sources"]);
const throughNode = entriesOf([
  "readiness-gate",
  "restart-always",
  "delete-gracefully",
  "deadline-added",
  "logs-follow",
  "exec",
  "attach",
  "port-forward",
  "image-change",
  "live-volumes",
  "env-appears",
]);

describe.runIf(labAvailable("conformance of the commands on Docker", "docker", "kubelet", "images"))(
  "on Docker",
  () => {
    let config;
    let cluster;
    const live = new Map();
    beforeAll(async () => {
      const docker = await startLab("docker");
      cluster = await Cluster.start("kubelet");
      config = {
        backend: { type: "docker", host: docker("DOCKER_HOST") },
        lifecycle: { backoff: { initialSeconds: 1, maxSeconds: 2 } },
      };
    });

    /** The examples have no recording: the kubelet runs them now. */
    function expectedOf(entry) {
      const [name, scenario] = entry;
      if (name in SCENARIOS) return kubeletResult(name, scenario);
      const record = (pod) => play(scenario, pod, { timeoutMs });
      if (!live.has(name)) live.set(name, withClusterPod(cluster, "kubelet", entry, record));
      return live.get(name);
    }

    describe("podferry run gives the kubelet's result", () => {
      let dir;
      beforeAll(async () => {
        dir = await mkdtemp(join(tmpdir(), "conformance-run-"));
        await writeFile(join(dir, "config.json"), JSON.stringify({ ...config, stateDir: "state" }));
      });
      afterAll(() => rm(dir, { recursive: true, force: true }));

      test.for(throughRun)("%s", options, async (entry, { skip }) => {
        skip(!runCanExpress(entry[1]), "a run takes no update, exec or port");
        skip(entry[0] in DOCKER_DIFFERS, DOCKER_DIFFERS[entry[0]]);
        const { exitCode, expectedExitCode } = await playThroughRun(
          join(dir, "config.json"),
          entry,
          await expectedOf(entry),
        );
        expect(exitCode).toBe(expectedExitCode);
      });
    });

    describe("the virtual node gives the kubelet's result", () => {
      let node;
      beforeAll(async () => {
        node = await startNode({ cluster, config });
      });
      afterAll(() => node?.cleanUp());

      test.for(throughNode)("%s", options, async (entry, { skip }) => {
        skip(entry[0] in DOCKER_DIFFERS, DOCKER_DIFFERS[entry[0]]);
        const expected = await expectedOf(entry);
        await withClusterPod(cluster, node.nodeName, entry, (pod) => play(entry[1], pod, { timeoutMs, expected }));
      });
    });
  },
);
