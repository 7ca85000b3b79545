import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PODFERRY_MAIN } from "@podferry/e2e";
import { CuttableLink } from "../cuttable-link.ts";
import { localSite } from "./local.ts";
import type { Ground, Site } from "./site.ts";

/** `podferry serve` on the local backend, behind a link that can be cut. */
export async function interlinkSite(ground: Ground): Promise<Site> {
  const { backend, images, ledgerDir } = await localSite(ground);
  const socket = join(ground.dir, "serve.sock");
  const configFile = join(ground.dir, "serve.json");
  const security = { trustPods: true, allowedHostPaths: [ledgerDir] };
  await writeFile(
    configFile,
    JSON.stringify({
      stateDir: join(ground.smallDir, "serve"),
      backend,
      images,
      security,
      server: { listen: `unix://${socket}` },
    }),
  );
  const start = (): ChildProcess =>
    spawn(process.execPath, [PODFERRY_MAIN, "serve", "--config", configFile], { stdio: "ignore" });
  let server = start();
  const kill = async (): Promise<void> => {
    if (server.kill("SIGKILL")) await once(server, "exit");
  };
  const link = new CuttableLink({ path: socket });
  return {
    backend: { type: "interlink", url: `http://127.0.0.1:${await link.listen()}` },
    ledgerDir,
    remoteDirs: [],
    faults: {
      "cut the link": (meanwhile) => link.whileCut(meanwhile),
      "kill the plugin server": async (meanwhile) => {
        await kill();
        await meanwhile();
        server = start();
      },
    },
    leftovers: async () => [],
    async close() {
      link.close();
      await kill();
    },
  };
}
