import { isIP } from "node:net";
import { type Check, type Provider, SetupError } from "@podferry/core";
import { runCheck } from "@podferry/provider-kit/checks";
import { type HostPort, splitHostPort } from "@podferry/system/host-port";
import { ApiClient } from "../api/client.ts";
import { openConnection } from "../api/connection.ts";
import { list, named } from "../api/list-watch.ts";
import { pathIn } from "../api/paths.ts";
import type { NodeConfig } from "../config.ts";
import type { Service } from "../inputs/service-env.ts";
import { networkSetupOf } from "../network/setup.ts";
import { readTlsFiles } from "../tls/files.ts";
import { checkApiFromPod } from "./api-from-pod.ts";
import { checkNetwork } from "./network-trial.ts";
import { checkPermissions } from "./permissions.ts";

interface NodeCheckOptions {
  readonly config: NodeConfig;
  readonly resolvePath: (path: string) => string;
  /** On a scratch state directory. The check closes it. */
  readonly openProvider: () => Promise<Provider>;
}

async function clusterIpAddress(api: ApiClient): Promise<HostPort> {
  const { items } = await list<Service>(api, named(pathIn("default", "services"), "kubernetes"));
  const { clusterIP: host, ports } = items[0]?.spec ?? {};
  if (!host || !ports?.[0]) throw new SetupError("the cluster has no kubernetes Service", "set node.apiAddressForPods");
  return { host, port: ports[0].port };
}

async function checkApiAddress({ config, openProvider }: NodeCheckOptions, api: ApiClient): Promise<Check> {
  const address = splitHostPort(config.apiAddressForPods ?? "") ?? (await clusterIpAddress(api));
  const provider = await openProvider();
  try {
    const check = await checkApiFromPod(provider, address);
    // Most pods never call the API server, so only an address that someone chose has to work.
    return check.result === "failed" && !config.apiAddressForPods ? { ...check, result: "warning" } : check;
  } finally {
    await provider.close();
  }
}

async function* checkClusterNetwork({ config, openProvider }: NodeCheckOptions, api: ApiClient): AsyncIterable<Check> {
  const { host, port } = await clusterIpAddress(api);
  const configured = splitHostPort(config.network?.address ?? "")?.host ?? "";
  const provider = await openProvider();
  try {
    // The trial has a listener of its own, which a name for the daemon's Service might not lead to.
    const setup = await networkSetupOf(
      api,
      config,
      provider,
      (isIP(configured) ? configured : config.address) ?? api.localAddress ?? "",
    );
    if (setup) return yield* checkNetwork(api, provider, setup, `${host} ${port}`);
    const fix =
      "use local, slurm or htcondor with a way to update a job, or docker on this machine; or remove node.network";
    yield { name: "cluster network", result: "warning", detail: "this backend cannot put pods on it", fix };
  } finally {
    await provider.close();
  }
}

/** What `podferry doctor` asks about the config's `node` section. */
export async function* checkNode(options: NodeCheckOptions): AsyncIterable<Check> {
  const { config, resolvePath } = options;
  if (config.tls.certFile ?? config.tls.clientCaFile) {
    yield runCheck("node TLS files", () => readTlsFiles(config.tls, resolvePath).then(() => "readable and valid"));
  }
  let api: ApiClient | undefined;
  const connect = async (): Promise<string> => {
    api = new ApiClient(await openConnection(config.kubeconfig && resolvePath(config.kubeconfig)));
    return `${api.server.origin} runs Kubernetes ${(await api.get<{ gitVersion: string }>("/version")).gitVersion}`;
  };
  const reached = await runCheck("API server", connect, "check the kubeconfig's server, CA and credentials");
  try {
    yield reached;
    if (api === undefined || reached.result !== "ok") return;
    const client = api;
    yield runCheck("cluster permissions", () => checkPermissions(client, config), "check the kubeconfig's credentials");
    if (config.network) yield* checkClusterNetwork(options, client);
    if (config.network && !config.apiAddressForPods) return;
    yield runCheck(
      "API server from a pod",
      () => checkApiAddress(options, client),
      "put the other failures right first",
    );
  } finally {
    api?.close();
  }
}
