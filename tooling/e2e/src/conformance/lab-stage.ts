import { IMAGE, type Scenario, type Stage, usesRegistry } from "@podferry/conformance/internal";
import { startLab } from "@podferry/lab";

/** Where a scenario's images are in the lab. The registry is started only for one that needs it. */
export async function labStageFor(scenario: Scenario): Promise<Stage> {
  const registry = usesRegistry(scenario) ? (await startLab("images"))("LAB_REGISTRY") : undefined;
  return { image: IMAGE, registry, onHost: false };
}
