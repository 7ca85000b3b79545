import { type Check, messageOf, type Provider, SetupError } from "@podferry/core";
import { ApiClient } from "../api/client.ts";
import { openConnection } from "../api/connection.ts";
import { list, named } from "../api/list-watch.ts";
import { pathIn } from "../api/paths.ts";
import type { NodeConfig } from "../config.ts";
import { type HostPort, splitHostPort } from "../host-port.ts";
import type { Service } from "../inputs/service-env.ts";
import { readTlsFiles } from "../tls/files.ts";
import { checkApiFromPod } from "./api-from-pod.ts";
import { checkPermissions } from "./permissions.ts";

interface NodeCheckOptions {
  readonly config: NodeConfig;
  readonly resolvePath: (path: string) => string;
  /** On a scratch state directory. The check closes it. */
  readonly openProvider: () => Promise<Provider>;
}

async function attempt(name: string, fix: string, check: () => Promise<Check | string>): Promise<Check> {
  try {
    const outcome = await check();
    return typeof outcome === "string" ? { name, result: "ok", detail: outcome } : outcome;
  } catch (error) {
    return { name, result: "failed", detail: messageOf(error), fix: error instanceof SetupError ? error.fix : fix };
  }
}

async function clusterIpAddress(api: ApiClient): Promise<HostPort> {
  const { items } = await list<Service>(api, named(pathIn("default", "services"), "kubernetes"));
  const { clusterIP: host, ports } = items[0]?.spec ?? {};
  if (!host || !ports?.[0]) throw new SetupError("the cluster has no kubernetes Service", "set node.apiAddressForPods");
  return { host, port: ports[0].port };
}

/** What `podferry doctor` asks about the config's `node` section. */
export async function* checkNode({ config, resolvePath, openProvider }: NodeCheckOptions): AsyncIterable<Check> {
  if (config.tls.certFile ?? config.tls.clientCaFile) {
    yield attempt("node TLS files", "", () => readTlsFiles(config.tls, resolvePath).then(() => "readable and valid"));
  }
  let api: ApiClient | undefined;
  const reached = await attempt("API server", "check the kubeconfig's server, CA and credentials", async () => {
    api = new ApiClient(await openConnection(config.kubeconfig && resolvePath(config.kubeconfig)));
    return `${api.server.origin} runs Kubernetes ${(await api.get<{ gitVersion: string }>("/version")).gitVersion}`;
  });
  try {
    yield reached;
    if (api === undefined || reached.result !== "ok") return;
    const client = api;
    yield attempt("cluster permissions", "check the kubeconfig's credentials", () => checkPermissions(client, config));
    yield attempt("API server from a pod", "put the other failures right first", async () => {
      const address = splitHostPort(config.apiAddressForPods ?? "") ?? (await clusterIpAddress(client));
      const provider = await openProvider();
      try {
        const check = await checkApiFromPod(provider, address);
        // Most pods never call the API server, so only an address that someone chose has to work.
        return check.result === "failed" && !config.apiAddressForPods ? { ...check, result: "warning" } : check;
      } finally {
        await provider.close();
      }
    });
  } finally {
    api?.close();
  }
}
