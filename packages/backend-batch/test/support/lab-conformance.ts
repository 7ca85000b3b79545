import { describeBackend } from "@podferry/conformance";
import { labAvailable, startLab } from "@podferry/lab";
import { describe } from "vitest";
import { BACKENDS, labConfig, leftoversOf } from "./lab-backend.ts";

export function describeConformance(name, launcher) {
  const title = `${name} with ${launcher}`;
  if (!labAvailable(`conformance of ${title}`, name, "images")) {
    // Vitest fails a file that has no suite at all.
    describe.skip(title, () => {});
    return;
  }
  const registry = async () => (await startLab("images"))("LAB_REGISTRY");
  let config;
  describeBackend(BACKENDS[name], {
    name: title,
    async config() {
      config = await labConfig(name, { launcher });
      return config;
    },
    settings: async () => ({ images: { rewrite: [{ from: "docker.io/library/", to: `${await registry()}/` }] } }),
    registry: launcher === "auto" ? registry : undefined,
    leftovers: (uid) => leftoversOf(name, config.workDir, uid),
  });
}
