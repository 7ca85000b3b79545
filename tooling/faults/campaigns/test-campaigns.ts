import { expect, test } from "vitest";
import { runCampaign } from "../src/campaign.ts";

/** Without `faults`, each kind comes once. */
export function testCampaigns(backends, faults) {
  test.each(backends)(
    "%s runs nothing twice, loses nothing and leaves nothing",
    { timeout: 900_000 },
    async (backend) => {
      const { violations, pods } = await runCampaign({ backend, faults, seed: 1, instance: 3 });
      expect(violations).toEqual([]);
      expect(pods).toBeGreaterThan(9);
    },
  );
}
