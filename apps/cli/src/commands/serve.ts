import { openBackend } from "@podferry/core";
import { serverConfigSchema, startPluginServer } from "@podferry/plugin-server";
import type { Config } from "../config/load.ts";
import { createLogger } from "../logger.ts";

/** After the first signal the handlers are gone, so a second one ends the process at once. */
function stopSignal(): Promise<NodeJS.Signals> {
  return new Promise((resolve) => {
    const stop = (signal: NodeJS.Signals): void => {
      process.off("SIGINT", stop).off("SIGTERM", stop);
      resolve(signal);
    };
    process.on("SIGINT", stop).on("SIGTERM", stop);
  });
}

export async function serve(config: Config): Promise<void> {
  const { backend, backendConfig, stateDir, settings, configDir, resolvePath } = config;
  const serverConfig = await config.section("server", serverConfigSchema);
  const log = createLogger();
  const provider = await openBackend(backend, backendConfig, {
    stateDir,
    settings,
    configDir,
    log,
    servesOthers: true,
  });
  try {
    const server = await startPluginServer({ provider, config: serverConfig, stateDir, resolvePath, log });
    const stopped = stopSignal();
    log.info({ url: server.url, backend: backend.name }, "serving");
    log.info({ signal: await stopped }, "stopping; pods keep running");
    await server.close();
  } finally {
    await provider.close();
  }
}
