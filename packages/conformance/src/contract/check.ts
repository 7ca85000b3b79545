import type { Trial } from "./trial.ts";

/** One test of the suite. It resolves with a remark if it could check only that the backend admits to a gap. */
export interface Check {
  readonly name: string;
  readonly rule: string;
  readonly usesRegistry?: boolean;
  // biome-ignore lint/suspicious/noConfusingVoidType: most checks have no remark
  run(trial: Trial): Promise<string | void>;
}
