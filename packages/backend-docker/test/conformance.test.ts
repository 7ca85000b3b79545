import { describeChecks } from "@podferry/conformance/internal";
import { labAvailable, startLab } from "@podferry/lab";
import { DOCKER_DIFFERS, sampleOf } from "@podferry/testkit/conformance";
import { describe } from "vitest";
import { dockerBackend } from "../src/index.ts";
import { containersOfPod } from "./harness.ts";

// The engine gets the whole suite elsewhere. These are the checks that ask something else of Docker.
const SAMPLE = [
  ...["hostile-text", "image-commands", "image-missing", "users", "hardened", "memory-limit", "memory-volume"],
  ...["host-names", "dns-config", "shared-processes", "start-error", "logs", "termination-messages", "readiness"],
  ...["delete-kills", "pid-one", "stop-signals", "volume-kinds", "volume-mounts", "secrets-removed", "recovery"],
];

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
  const checks = sampleOf(SAMPLE).map((check) => ({
    ...check,
    run: (trial) => DOCKER_DIFFERS[check.name] ?? check.run(trial),
  }));
  describeChecks(dockerBackend, options, checks);
});
