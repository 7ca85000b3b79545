import { describeBackend } from "@podferry/conformance";
import { labAvailable, publicBusybox, startLab } from "@podferry/lab";
import { describe } from "vitest";
import { slurmBackend } from "../src/index.ts";
import { leftoversAtSite, siteConfig } from "./support/site-backend.ts";

describe.runIf(labAvailable("conformance at a site", "site", "images"))("at a site of several hosts", () => {
  describeBackend(slurmBackend, {
    config: () => siteConfig(),
    settings: async () => ({ images: publicBusybox(await startLab("images")) }),
    registry: async () => (await startLab("images"))("LAB_REGISTRY"),
    leftovers: async (uid) => leftoversAtSite("site", (await siteConfig()).workDir, uid),
  });
});
