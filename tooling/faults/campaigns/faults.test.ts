import { labAvailable } from "@podferry/lab";
import { describe } from "vitest";
import { SITES } from "../src/campaign.ts";
import { testCampaigns } from "./test-campaigns.ts";

describe.runIf(labAvailable("faults", "cluster", "docker", "site", "htcondor"))("under each kind of fault", () => {
  testCampaigns(Object.keys(SITES));
});
