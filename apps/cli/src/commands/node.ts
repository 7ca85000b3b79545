import { inheritOwnerId, runNode } from "@podferry/virtual-node";
import { nodeConfigSchema } from "@podferry/virtual-node/config";
import type { Config } from "../config/load.ts";
import { runDaemon } from "../daemon.ts";

export async function node(config: Config): Promise<void> {
  const { backend, stateDir, resolvePath } = config;
  const nodeConfig = await config.section("node", nodeConfigSchema);
  // The backend opens first, and until the node runs any pod may be wanted.
  let awaitsPod = (_uid: string): boolean => true;
  const onAwaiting = (awaits: typeof awaitsPod): void => {
    awaitsPod = awaits;
  };
  await runDaemon(
    config,
    ({ provider, ownerId, log, stopping: signal }) => {
      const context = { stateDir, ownerId, log, resolvePath };
      return runNode({ config: nodeConfig, provider, backendName: backend.name, context, onAwaiting, signal });
    },
    (log, signal) => ({
      name: nodeConfig.name,
      inheritOwnerId: () => inheritOwnerId({ config: nodeConfig, context: { stateDir, log, resolvePath }, signal }),
      awaitsPod: (uid) => awaitsPod(uid),
    }),
  );
}
