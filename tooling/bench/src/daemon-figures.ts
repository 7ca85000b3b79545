import { waitUntil } from "@podferry/testkit/eventually";
import type { TestNode } from "@podferry/testkit/test-node";

/** Loaded into the daemon, so that garbage is not counted as memory. */
const ON_SIGNAL = `process.on("SIGUSR2", () => { gc(); gc(); console.error(JSON.stringify({ memory: process.memoryUsage() })); })`;
export const NODE_OPTIONS = `--expose-gc --import=data:text/javascript,${encodeURIComponent(ON_SIGNAL)}`;

/** The sum of the daemon's metrics whose lines match. */
export async function metric(node: TestNode, pattern: RegExp): Promise<number> {
  const lines = (await node.metrics()).split("\n").filter((line) => pattern.test(line));
  if (lines.length === 0) throw new Error(`no metric matches ${pattern}`);
  return lines.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}

export async function memoryOf({ daemon }: TestNode): Promise<NodeJS.MemoryUsage> {
  const from = daemon.output.length;
  process.kill(daemon.child.pid as number, "SIGUSR2");
  const line = await waitUntil("the memory figures", () => daemon.output.slice(from).match(/^\{"memory".*\n/m)?.[0]);
  return JSON.parse(line).memory;
}
