import { join } from "node:path";
import { publicBusybox, startLab } from "@podferry/lab";
import type { Ground, Site } from "./site.ts";

export async function localSite({ dir }: Ground): Promise<Site> {
  return {
    backend: { type: "local" },
    images: publicBusybox(await startLab("images")),
    ledgerDir: join(dir, "ledger"),
    remoteDirs: () => [],
    faults: {},
    leftovers: async () => [],
    close: async () => {},
  };
}
