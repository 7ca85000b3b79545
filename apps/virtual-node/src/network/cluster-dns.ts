import { type ClusterNetwork, SetupError } from "@podferry/core";
import { readTextIfPresent } from "@podferry/system/files";
import type { ApiClient } from "../api/client.ts";
import { list, named } from "../api/list-watch.ts";
import { pathIn } from "../api/paths.ts";
import type { NetworkConfig } from "../config.ts";
import type { Service } from "../inputs/service-env.ts";

export type ClusterDns = Pick<ClusterNetwork, "nameserver" | "domain">;

/** What a kubelet has written for the daemon's own pod. */
function ownDns(): Partial<ClusterDns> {
  const text = (process.env.KUBERNETES_SERVICE_HOST && readTextIfPresent("/etc/resolv.conf")) || "";
  const domain = /^search \S+ svc\.(\S+)/m.exec(text)?.[1];
  return domain ? { domain, nameserver: /^nameserver ([\d.]+)$/m.exec(text)?.[1] } : {};
}

export async function findClusterDns(api: ApiClient, config: NetworkConfig): Promise<ClusterDns> {
  const own = ownDns();
  const ofService = async (): Promise<string | undefined> =>
    (await list<Service>(api, named(pathIn("kube-system", "services"), "kube-dns"))).items[0]?.spec?.clusterIP;
  const nameserver = config.nameserver ?? own.nameserver ?? (await ofService());
  if (!nameserver)
    throw new SetupError("the cluster has no Service kube-system/kube-dns", "set node.network.nameserver");
  return { nameserver, domain: config.domain ?? own.domain ?? "cluster.local" };
}
