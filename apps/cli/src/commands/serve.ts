import { once } from "node:events";
import { serverConfigSchema, startPluginServer } from "@podferry/plugin-server";
import type { Config } from "../config/load.ts";
import { runDaemon } from "../daemon.ts";

export async function serve(config: Config): Promise<void> {
  const { backend, stateDir, resolvePath } = config;
  const serverConfig = await config.section("server", serverConfigSchema);
  await runDaemon(config, async ({ provider, log, stopping }) => {
    const server = await startPluginServer({ provider, config: serverConfig, stateDir, resolvePath, log });
    log.info({ url: server.url, backend: backend.name }, "serving");
    if (!stopping.aborted) await once(stopping, "abort");
    await server.close();
  });
}
