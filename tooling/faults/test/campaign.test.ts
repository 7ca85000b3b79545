import { labAvailable } from "@podferry/lab";
import { describe } from "vitest";
import { testCampaigns } from "../campaigns/test-campaigns.ts";

// This one crosses both daemons and the engine, and disturbs no shared service. `pnpm test:faults` runs them all.
// The tenth kind, an outage that outlasts the eviction time, would add twenty seconds of waiting.
describe.runIf(labAvailable("faults", "cluster", "images"))("under each kind of fault", () => {
  testCampaigns(["interlink"], 9);
});
