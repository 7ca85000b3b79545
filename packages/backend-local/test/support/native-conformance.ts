import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describeBackend } from "@podferry/conformance";
import { findLauncher } from "@podferry/launcher";
import { afterAll, describe } from "vitest";
import { localBackend } from "../../src/index.ts";
import { FileOwner } from "../../src/rootless/file-owner.ts";
import { findIdMap } from "../../src/rootless/namespaces.ts";
import { becomeUser } from "./accounts.ts";
import { lab } from "./available.ts";
import { leftovers } from "./leftovers.ts";

export function describeNativeConformance(name, account) {
  becomeUser(account);
  describe.runIf(lab)("local", () => {
    let cacheDir = "";
    afterAll(() => new FileOwner(findLauncher(), findIdMap()).remove(cacheDir));
    describeBackend(localBackend, {
      name,
      async config() {
        cacheDir ||= mkdtempSync(join(tmpdir(), "podferry-images-"));
        return { apptainer: { cacheDir } };
      },
      image: async () => `${lab("LAB_REGISTRY")}/busybox:1.36`,
      registry: async () => lab("LAB_REGISTRY"),
      leftovers,
    });
  });
}
