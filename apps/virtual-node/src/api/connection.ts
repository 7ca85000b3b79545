import { existsSync } from "node:fs";
import type { RequestOptions } from "node:https";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { KubeConfig } from "@kubernetes/client-node";
import { messageOf, SetupError } from "@podferry/core";
import { ifPossible } from "@podferry/system/if-possible";

const FIX = "set node.kubeconfig or KUBECONFIG to a kubeconfig whose current context is the cluster to join";

/** How to reach the API server. Credentials expire, so a holder asks again now and then. */
export interface Connection {
  readonly server: URL;
  credentials(): Promise<RequestOptions>;
}

function load(path: string | undefined): KubeConfig {
  const config = new KubeConfig();
  const home = join(homedir(), ".kube", "config");
  if (path !== undefined) config.loadFromFile(path);
  else if (process.env.KUBECONFIG) config.loadFromDefault();
  else if (process.env.KUBERNETES_SERVICE_HOST) config.loadFromCluster();
  else if (existsSync(home)) config.loadFromFile(home);
  else throw new Error("there is none, and this is not a pod");
  return config;
}

export async function openConnection(path: string | undefined): Promise<Connection> {
  try {
    let config = load(path);
    const cluster = config.getCurrentCluster();
    if (!cluster || !config.getCurrentUser()) throw new Error("its current context has no cluster or no user");
    const server = new URL(cluster.server);
    if (server.protocol !== "https:") throw new Error(`the server ${cluster.server} is not an https address`);
    const credentials = async (): Promise<RequestOptions> => {
      // A kubeconfig that is being replaced must not cut us off: the last good one serves until the next reading.
      config = ifPossible(() => load(path)) ?? config;
      const options: RequestOptions = {};
      await config.applyToHTTPSOptions(options);
      return options;
    };
    await credentials();
    return { server, credentials };
  } catch (error) {
    // Further lines of a YAML error quote the file, which holds credentials.
    const [problem] = messageOf(error).split("\n");
    const source = path ?? process.env.KUBECONFIG?.replaceAll(delimiter, ", ");
    throw new SetupError(`cannot use the kubeconfig${source ? ` ${source}` : ""}: ${problem}`, FIX);
  }
}
