import { join } from "node:path";
import { FaultyLink } from "@podferry/testkit/faulty-link";
import { TestSite } from "@podferry/testkit/test-site";
import { localSite } from "./local.ts";
import type { Ground, Site } from "./site.ts";

/** `podferry serve` on the local backend, behind a link that can be cut. */
export async function interlinkSite(ground: Ground): Promise<Site> {
  const { backend, images, ledgerDir } = await localSite(ground);
  const security = { trustPods: true, allowedHostPaths: [ledgerDir] };
  const site = await TestSite.start({ stateDir: join(ground.smallDir, "serve"), backend, images, security });
  const link = await FaultyLink.to({ path: site.path("site.sock") });
  return {
    backend: { type: "interlink", url: `http://127.0.0.1:${link.port}` },
    ledgerDir,
    remoteDirs: () => [],
    faults: {
      "cut the link": (meanwhile) => link.whileDown(meanwhile),
      "kill the plugin server": async (meanwhile) => {
        await site.daemon?.stop("SIGKILL");
        await meanwhile();
        await site.start();
      },
    },
    leftovers: async () => [],
    async close() {
      link.close();
      await site.cleanUp();
    },
  };
}
