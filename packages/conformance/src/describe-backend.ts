import type { Backend } from "@podferry/core";
import { beforeAll, describe, type TestContext, test } from "vitest";
import type { Check } from "./contract/check.ts";
import type { ConformanceOptions } from "./contract/options.ts";
import { PROVIDER_CHECKS } from "./contract/provider-checks.ts";
import { RECOVERY_CHECK } from "./contract/recovery.ts";
import { SCENARIO_CHECKS } from "./contract/scenario-checks.ts";
import { Trial, timeoutMsOf } from "./contract/trial.ts";

export const CHECKS: readonly Check[] = [...SCENARIO_CHECKS, ...PROVIDER_CHECKS, RECOVERY_CHECK];

/** Declares the whole suite as vitest tests. Nothing is opened until they run. */
export function describeBackend<Config>(backend: Backend<Config>, options: ConformanceOptions = {}): void {
  describeChecks(backend, options, CHECKS);
}

export function describeChecks<Config>(
  backend: Backend<Config>,
  options: ConformanceOptions,
  checks: readonly Check[],
): void {
  // The suite's own waits explain themselves when they run out, so vitest's limit is only a last resort.
  const timeout = 5 * timeoutMsOf(options);
  describe(`conformance of ${options.name ?? backend.name}`, () => {
    let trial: Trial;
    beforeAll(async () => {
      trial = await Trial.open(backend, options);
      return () => trial.close();
    }, timeout);

    for (const check of checks) {
      const concurrent = !check.runsAlone;
      test(`${check.name}: ${check.rule}`, { concurrent, timeout }, async ({ skip }: TestContext) => {
        if (check.usesRegistry && options.registry === undefined) skip("it needs the registry option");
        const whyNotRun = await check.run(trial);
        if (whyNotRun) skip(whyNotRun);
      });
    }
  });
}
