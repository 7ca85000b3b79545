/** Records what the lab's real kubelet does in the named scenarios, or in all of them. Usage: record.ts [NAME…] */
import { writeFile } from "node:fs/promises";
import { digestOf, play, RECORDINGS, type Recording, SCENARIOS } from "@podferry/conformance/internal";
import { Cluster } from "../cluster.ts";
import { withClusterPod } from "./cluster-subject.ts";

const PODS_AT_ONCE = 10;
const FILE = new URL("recordings.generated.json", import.meta.resolve("@podferry/conformance/internal"));

const names = process.argv.slice(2);
const unknown = names.filter((name) => !Object.hasOwn(SCENARIOS, name));
if (unknown.length > 0) {
  console.error(`no such scenario: ${unknown.join(", ")}\nthere are: ${Object.keys(SCENARIOS).join(", ")}`);
  process.exit(2);
}

const cluster = await Cluster.start("kubelet");
const node = await cluster.api<{ status: { nodeInfo: { kubeletVersion: string } } }>("GET", "/api/v1/nodes/kubelet");
const recordings: Record<string, Recording> = { ...RECORDINGS };
const queue = Object.entries(SCENARIOS).filter(([name]) => names.length === 0 || names.includes(name));

async function recordFromQueue(): Promise<void> {
  for (let entry = queue.shift(); entry !== undefined; entry = queue.shift()) {
    const [name, scenario] = entry;
    try {
      const seen = await withClusterPod(cluster, "kubelet", entry, (pod) =>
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

await Promise.all(Array.from({ length: PODS_AT_ONCE }, recordFromQueue));
const current = Object.keys(SCENARIOS)
  .sort()
  .map((name) => [name, recordings[name]]);
await writeFile(FILE, `${JSON.stringify(Object.fromEntries(current), null, 2)}\n`);
