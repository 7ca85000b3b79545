import { randomBytes } from "node:crypto";
import { createInterface } from "node:readline";
import type { Pod } from "@podferry/core";
import type { TestNamespace } from "@podferry/testkit/test-namespace";
import { elapsedMs } from "./measure.ts";

/** Lets one side's trailing work, such as events and clean-up, end before the other is timed. */
const SETTLE_MS = 1500;

const instant = (name: string): Pod["spec"]["containers"][number] => ({
  name,
  image: "busybox:1.36",
  command: ["true"],
});
const SPEC = { initContainers: ["i1", "i2"].map(instant), containers: ["a1", "a2", "a3"].map(instant) };

/** From the first create until the API server has shown every pod Succeeded. */
export async function timePods(space: TestNamespace, count: number, more: Partial<Pod["spec"]> = {}): Promise<number> {
  const watch = await space.cluster.stream("GET", space.path("pods?watch=1&resourceVersion=0"));
  const prefix = randomBytes(4).toString("hex");
  const left = new Set(Array.from({ length: count }, (_, index) => `p${prefix}-${index}`));
  const allSucceeded = async (): Promise<void> => {
    for await (const line of createInterface({ input: watch })) {
      const { metadata, status }: Pod = JSON.parse(line).object;
      if (status?.phase === "Failed") throw new Error(`${metadata.name} failed: ${JSON.stringify(status)}`);
      if (status?.phase === "Succeeded") left.delete(metadata.name);
      if (left.size === 0) return;
    }
    throw new Error("the watch ended early");
  };
  const ms = await elapsedMs(() =>
    Promise.all([allSucceeded(), ...[...left].map((name) => space.createPod(name, { ...SPEC, ...more }))]),
  );
  watch.on("error", () => {}).destroy();
  await space.deletePods();
  await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
  return ms;
}
