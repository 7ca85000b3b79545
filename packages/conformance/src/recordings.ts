import { createHash } from "node:crypto";
import type { Sightings } from "./play/play.ts";
import recorded from "./recordings.generated.json" with { type: "json" };
import type { Scenario } from "./scenarios/scenario.ts";

export interface Recording {
  /** Of the scenario as it was when it was recorded. */
  readonly digest: string;
  readonly kubelet: string;
  readonly seen: Sightings;
}

export const RECORDINGS: Readonly<Record<string, Recording>> = recorded as unknown as Record<string, Recording>;

export function digestOf({ rule: _rule, needs: _needs, ...played }: Scenario): string {
  return createHash("sha256").update(JSON.stringify(played)).digest("hex").slice(0, 16);
}

export function kubeletResult(name: string, scenario: Scenario, recordings = RECORDINGS): Sightings {
  const recording = recordings[name];
  if (recording?.digest === digestOf(scenario)) return recording.seen;
  throw new Error(
    `the scenario ${name} has not been recorded as it is now: run "pnpm --filter @podferry/e2e record ${name}"`,
  );
}
