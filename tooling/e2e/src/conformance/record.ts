/**
 * Records what the lab's real kubelet does in the named scenarios, or in all of the suite's.
 * Usage: record.ts [NAME…]. With --real, all means those of the real images.
 */

import { writeFile } from "node:fs/promises";
import { parseArgs } from "node:util";
import { digestOf, play, RECORDINGS, type Recording, SCENARIOS, type Scenario } from "@podferry/conformance/internal";
import { runLab } from "@podferry/lab";
import { Cluster } from "@podferry/testkit/cluster";
import { withLabNames } from "../real-images/example.ts";
import { REAL_RECORDINGS } from "../real-images/recordings.ts";
import { REAL_SCENARIOS } from "../real-images/scenarios.ts";
import { withClusterPod } from "./cluster-subject.ts";

const SUITE = { scenarios: SCENARIOS, podsAtOnce: 10, beside: import.meta.resolve("@podferry/conformance/internal") };
const REAL = { scenarios: REAL_SCENARIOS, podsAtOnce: 3, beside: import.meta.resolve("../real-images/recordings.ts") };

const { values, positionals: names } = parseArgs({ options: { real: { type: "boolean" } }, allowPositionals: true });
const everyScenario = { ...SCENARIOS, ...REAL_SCENARIOS };
const unknown = names.filter((name) => !Object.hasOwn(everyScenario, name));
if (unknown.length > 0) {
  console.error(`no such scenario: ${unknown.join(", ")}\nthere are: ${Object.keys(everyScenario).join(", ")}`);
  process.exit(2);
}

const cluster = await Cluster.start("kubelet");
const node = await cluster.api<{ status: { nodeInfo: { kubeletVersion: string } } }>("GET", "/api/v1/nodes/kubelet");
const recordings: Record<string, Recording> = { ...RECORDINGS, ...REAL_RECORDINGS };
const chosen = names.length > 0 ? names : Object.keys((values.real ? REAL : SUITE).scenarios);

async function recordFrom(queue: [string, Scenario][]): Promise<void> {
  for (let entry = queue.shift(); entry !== undefined; entry = queue.shift()) {
    const [name, scenario] = entry;
    try {
      const placed = name in REAL_SCENARIOS ? withLabNames(scenario) : scenario;
      const seen = await withClusterPod(cluster, "kubelet", [name, placed], (pod) =>
        play(scenario, pod, { timeoutMs: 150_000 }),
      );
      const recording = { digest: digestOf(scenario), kubelet: node.status.nodeInfo.kubeletVersion, seen };
      console.error(
        `${name}: ${JSON.stringify(recording) === JSON.stringify(recordings[name]) ? "unchanged" : "changed"}`,
      );
      recordings[name] = recording;
    } catch (error) {
      console.error(`${name}: not recorded: ${error}`);
      process.exitCode = 1;
    }
  }
}

for (const part of [SUITE, REAL]) {
  const queue = Object.entries(part.scenarios).filter(([name]) => chosen.includes(name));
  if (queue.length === 0) continue;
  if (part === REAL) await runLab("images", "real");
  await Promise.all(Array.from({ length: part.podsAtOnce }, () => recordFrom(queue)));
  const current = Object.keys(part.scenarios)
    .sort()
    .map((name) => [name, recordings[name]]);
  const file = new URL("recordings.generated.json", part.beside);
  await writeFile(file, `${JSON.stringify(Object.fromEntries(current), null, 2)}\n`);
}
