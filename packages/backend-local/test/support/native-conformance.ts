import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describeBackend } from "@podferry/conformance";
import { findLauncher } from "@podferry/launcher";
import { describeVariant } from "@podferry/testkit/conformance";
import { afterAll, describe } from "vitest";
import { localBackend } from "../../src/index.ts";
import { FileOwner } from "../../src/rootless/file-owner.ts";
import { findIdMap } from "../../src/rootless/namespaces.ts";
import { becomeUser } from "./accounts.ts";
import { lab } from "./available.ts";
import { leftovers } from "./leftovers.ts";

/** Without `sample`, the whole suite. */
export function describeNativeConformance(name, account, sample) {
  becomeUser(account);
  describe.runIf(lab)("local", () => {
    let cacheDir = "";
    afterAll(() => new FileOwner(findLauncher(), findIdMap()).remove(cacheDir));
    const options = {
      name,
      async config() {
        cacheDir ||= mkdtempSync(join(tmpdir(), "podferry-images-"));
        return { apptainer: { cacheDir } };
      },
      image: async () => `${lab("LAB_REGISTRY")}/busybox:1.36`,
      registry: async () => lab("LAB_REGISTRY"),
      leftovers,
    };
    if (sample) describeVariant(localBackend, options, sample);
    else describeBackend(localBackend, options);
  });
}
