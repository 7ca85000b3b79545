import { describeBackend } from "@podferry/conformance";
import { labAvailable, publicBusybox, startLab } from "@podferry/lab";
import { describe } from "vitest";
import { slurmBackend } from "../src/index.ts";
import { leftoversAtSite, siteConfig } from "./support/site-backend.ts";

const IN_A_POOL = {
  pools: { all: { cpus: 16, memoryMiB: 16_384, gpus: 0, maxJobs: 2, idleSeconds: 30 } },
  teams: [{ namespaces: ["*"], pool: "all" }],
};

describe.runIf(labAvailable("conformance in a pool", "site", "images"))("in a pool", () => {
  describeBackend(slurmBackend, {
    config: () => siteConfig("site", IN_A_POOL),
    settings: async () => ({ images: publicBusybox(await startLab("images")) }),
    registry: async () => (await startLab("images"))("LAB_REGISTRY"),
    leftovers: async (uid) => leftoversAtSite("site", (await siteConfig()).workDir, uid),
  });
});
