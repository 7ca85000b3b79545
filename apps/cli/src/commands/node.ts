import { runNode } from "@podferry/virtual-node";
import { nodeConfigSchema } from "@podferry/virtual-node/config";
import type { Config } from "../config/load.ts";
import { runDaemon } from "../daemon.ts";

export async function node(config: Config): Promise<void> {
  const { backend, stateDir, resolvePath } = config;
  const nodeConfig = await config.section("node", nodeConfigSchema);
  await runDaemon(config, ({ provider, ownerId, log, stopping }) => {
    const context = { stateDir, ownerId, log, resolvePath };
    return runNode({ config: nodeConfig, provider, backendName: backend.name, context, signal: stopping });
  });
}
