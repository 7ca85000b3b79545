import { type Backend, openBackend } from "@podferry/core";
import { runNode } from "@podferry/virtual-node";
import { nodeConfigSchema } from "@podferry/virtual-node/config";
import type { Config } from "../config/load.ts";
import { createLogger } from "../logger.ts";

export async function node(config: Config): Promise<void> {
  const nodeConfig = await config.section("node", nodeConfigSchema);
  const { stateDir, settings, configDir, resolvePath } = config;
  const log = createLogger();
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => {
      log.info({ signal }, "stopping; pods keep running");
      stop.abort();
    });
  }

  let ownerId = "";
  const backend: Backend = {
    ...config.backend,
    open: (backendConfig, context) => {
      ownerId = context.ownerId;
      return config.backend.open(backendConfig, context);
    },
  };
  const provider = await openBackend(backend, config.backendConfig, {
    stateDir,
    settings,
    configDir,
    log,
    servesOthers: true,
  });
  try {
    const context = { stateDir, ownerId, log, resolvePath };
    await runNode({ config: nodeConfig, provider, backendName: config.backend.name, context, signal: stop.signal });
  } finally {
    await provider.close();
  }
}
