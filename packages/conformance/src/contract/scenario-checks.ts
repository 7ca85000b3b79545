import { deepStrictEqual } from "node:assert";
import { play } from "../play/play.ts";
import { waitFor } from "../play/waiting.ts";
import { kubeletResult } from "../recordings.ts";
import { SCENARIOS } from "../scenarios/index.ts";
import { type Scenario, usesRegistry } from "../scenarios/scenario.ts";
import type { Check } from "./check.ts";
import { expectHonestRefusal, expectWarnings } from "./gaps.ts";
import type { Trial } from "./trial.ts";

async function runScenario(trial: Trial, name: string, scenario: Scenario): Promise<string | undefined> {
  const { supports } = trial.provider.capabilities;
  const lacking = scenario.needs.filter((feature) => !supports.includes(feature));
  let whyNotRun = lacking.length > 0 ? `the backend lacks ${lacking.join(", ")}` : undefined;
  await trial.withPod(name, scenario, async (pod) => {
    const result = await trial.provider.create(pod.input);
    if (result.outcome === "refused") {
      expectHonestRefusal(pod, result.refusals, supports);
      whyNotRun = `the backend refuses ${result.refusals.map(({ field }) => field).join(", ")}`;
      return;
    }
    deepStrictEqual(result, { outcome: "accepted" });
    await waitFor(pod, { containers: {} }, trial.timeoutMs);
    if (lacking.length > 0) await expectWarnings(trial, pod, lacking);
    else await play(scenario, pod, { timeoutMs: trial.timeoutMs, expected: kubeletResult(name, scenario) });
  });
  return whyNotRun;
}

export const SCENARIO_CHECKS: readonly Check[] = Object.entries(SCENARIOS).map(([name, scenario]) => ({
  name,
  rule: scenario.rule,
  usesRegistry: usesRegistry(scenario),
  run: (trial) => runScenario(trial, name, scenario),
}));
