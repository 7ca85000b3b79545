import { CHECKS, describeChecks } from "@podferry/conformance/internal";
import { labAvailable, startLab } from "@podferry/lab";
import { DOCKER_DIFFERS } from "@podferry/testkit/conformance";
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
  const checks = CHECKS.map((check) => ({ ...check, run: (trial) => DOCKER_DIFFERS[check.name] ?? check.run(trial) }));
  describeChecks(dockerBackend, options, checks);
});
