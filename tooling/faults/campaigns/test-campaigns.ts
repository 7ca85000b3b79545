import { runLab } from "@podferry/lab";
import { afterAll, expect, test } from "vitest";
import { runCampaign } from "../src/campaign.ts";

const instance = 6;

/** Nine faults are enough to meet each kind once. */
export function testCampaigns(backends) {
  afterAll(() => runLab({ service: "cluster", instance }, "down"));

  test.each(backends)(
    "%s runs nothing twice, loses nothing and leaves nothing",
    { timeout: 900_000 },
    async (backend) => {
      const { violations, pods } = await runCampaign({ backend, faults: 9, seed: 1, instance });
      expect(violations).toEqual([]);
      expect(pods).toBeGreaterThan(9);
    },
  );
}
