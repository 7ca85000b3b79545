import type { Logger, Provider } from "@podferry/core";
import type { Change, RunState } from "./record.ts";
import type { RunDir } from "./run-dir.ts";

/** What the parts of a supervisor share. */
export interface RunContext {
  readonly dir: RunDir;
  readonly state: RunState;
  readonly provider: Provider;
  readonly log: Logger;
  /** The UIDs that the provider has. */
  readonly created: Set<string>;
  /** Nothing is shown or acted on until it is on disk. */
  store(...changes: readonly Change[]): Promise<void>;
}
