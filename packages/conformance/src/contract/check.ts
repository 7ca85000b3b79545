import type { Trial } from "./trial.ts";

/** One test of the suite. If the backend cannot run it, it resolves with the reason, and counts as skipped. */
export interface Check {
  readonly name: string;
  readonly rule: string;
  readonly usesRegistry?: boolean;
  readonly runsAlone?: boolean;
  // biome-ignore lint/suspicious/noConfusingVoidType: most checks always run
  run(trial: Trial): Promise<string | void>;
}
