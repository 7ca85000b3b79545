import { join } from "node:path";
import type { Ground, Site } from "./site.ts";

export async function localSite({ dir }: Ground): Promise<Site> {
  return {
    backend: { type: "local", launcher: "bubblewrap" },
    ledgerDir: join(dir, "ledger"),
    remoteDirs: [],
    faults: {},
    leftovers: async () => [],
    close: async () => {},
  };
}
