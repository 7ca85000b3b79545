import type { Provider } from "@podferry/core";
import type { ApiClient } from "../api/client.ts";
import type { NodeConfig } from "../config.ts";
import { findClusterDns } from "./cluster-dns.ts";
import { nodeKeyOf } from "./gateway-pod.ts";
import type { NetworkSetup } from "./node-network.ts";

/** Nothing if the config or the backend has no pod network. */
export async function networkSetupOf(
  api: ApiClient,
  { name: nodeName, network: config }: NodeConfig,
  provider: Provider,
  host: string,
): Promise<NetworkSetup | undefined> {
  const connectNetwork = provider.connectNetwork?.bind(provider);
  if (!config || !connectNetwork) return undefined;
  const [dns, nodeKey] = await Promise.all([findClusterDns(api, config), nodeKeyOf(api, config.namespace, nodeName)]);
  return { config, nodeName, group: nodeName, host, nodeKey, dns, connectNetwork };
}
