import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { removeTree } from "@podferry/system/files";
import { describeVariant } from "@podferry/testkit/conformance";
import { afterAll, describe } from "vitest";
import { localBackend } from "../src/index.ts";
import { lab } from "./support/available.ts";
import { leftovers } from "./support/leftovers.ts";

describe.runIf(lab)("local", () => {
  let cacheDir = "";
  afterAll(() => removeTree(cacheDir));
  const options = {
    name: "apptainer",
    async config() {
      cacheDir ||= mkdtempSync(join(tmpdir(), "podferry-images-"));
      const apptainer = { command: lab("LAB_APPTAINER"), cacheDir };
      return { launcher: "apptainer", apptainer };
    },
    image: async () => `${lab("LAB_REGISTRY")}/busybox:1.36`,
    leftovers,
  };
  describeVariant(localBackend, options, [
    "readiness",
    "delete-gracefully",
    "pid-one",
    "start-error",
    "termination-messages",
    "exec",
    "attach",
    "image-files",
    "image-missing",
    "volume-mounts",
    "live-volumes",
    "hostile-text",
    "users",
    "hardened",
    "memory-limit",
    "host-names",
    "recovery",
  ]);
});
