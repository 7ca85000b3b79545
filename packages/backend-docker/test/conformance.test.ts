import { describeBackend } from "@podferry/conformance";
import { labAvailable, startLab } from "@podferry/lab";
import { describe } from "vitest";
import { dockerBackend } from "../src/index.ts";
import { containersOfPod } from "./harness.ts";

describe.runIf(labAvailable("conformance of Docker", "docker"))("on a real daemon", () => {
  let host;
  describeBackend(dockerBackend, {
    async config() {
      host = (await startLab("docker"))("DOCKER_HOST");
      return { host };
    },
    leftovers: (podUid) => containersOfPod(host, podUid),
  });
});
