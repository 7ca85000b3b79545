import { describeBackend } from "@podferry/conformance";
import { labAvailable, startLab } from "@podferry/lab";
import { describeVariant } from "@podferry/testkit/conformance";
import { describe } from "vitest";
import { BACKENDS, labConfig, leftoversOf } from "./lab-backend.ts";

/** Without `sample`, the whole suite. */
export function describeConformance(name, launcher, sample) {
  const title = `${name} with ${launcher}`;
  if (!labAvailable(`conformance of ${title}`, name, "images")) {
    // Vitest fails a file that has no suite at all.
    describe.skip(title, () => {});
    return;
  }
  const registry = async () => (await startLab("images"))("LAB_REGISTRY");
  let config;
  const options = {
    name: title,
    async config() {
      config = await labConfig(name, { launcher });
      return config;
    },
    settings: async () => ({ images: { rewrite: [{ from: "docker.io/library/", to: `${await registry()}/` }] } }),
    registry: launcher === "auto" ? registry : undefined,
    leftovers: (uid) => leftoversOf(name, config.workDir, uid),
  };
  if (sample) describeVariant(BACKENDS[name], options, sample);
  else describeBackend(BACKENDS[name], options);
}
