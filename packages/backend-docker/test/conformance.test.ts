import { CHECKS, describeChecks } from "@podferry/conformance/internal";
import { labAvailable, startLab } from "@podferry/lab";
import { DOCKER_DIFFERS } from "@podferry/testkit/conformance";
import { IS_FULL_MATRIX } from "@podferry/testkit/matrix";
import { describe } from "vitest";
import { dockerBackend } from "../src/index.ts";
import { containersOfPod } from "./harness.ts";

describe.runIf(labAvailable("conformance of Docker", "docker", "images"))("on a real daemon", () => {
  let host;
  const options = {
    async config() {
      host = (await startLab("docker"))("DOCKER_HOST");
      return { host };
    },
    registry: async () => (await startLab("images"))("LAB_REGISTRY"),
    leftovers: (podUid) => containersOfPod(host, podUid),
  };
  // With the lab's own images a check is mostly of Docker, and images.test.ts covers what podferry adds.
  const checks = CHECKS.filter(({ usesRegistry }) => IS_FULL_MATRIX || !usesRegistry).map((check) => ({
    ...check,
    run: (trial) => DOCKER_DIFFERS[check.name] ?? check.run(trial),
  }));
  describeChecks(dockerBackend, options, checks);
});
