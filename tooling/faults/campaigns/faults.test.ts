import { labAvailable, runLab } from "@podferry/lab";
import { afterAll, describe, expect, test } from "vitest";
import { runCampaign, SITES } from "../src/campaign.ts";

const instance = 6;

describe.runIf(labAvailable("faults", "cluster", "docker", "slurm", "htcondor"))("under each kind of fault", () => {
  afterAll(() => runLab({ service: "cluster", instance }, "down"));

  test.each(Object.keys(SITES))(
    "%s runs nothing twice, loses nothing and leaves nothing",
    { timeout: 480_000 },
    async (backend) => {
      const { violations, pods } = await runCampaign({ backend, faults: 9, seed: 1, instance });
      expect(violations).toEqual([]);
      expect(pods).toBeGreaterThan(9);
    },
  );
});
