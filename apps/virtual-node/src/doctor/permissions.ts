import type { Check } from "@podferry/core";
import type { ApiClient } from "../api/client.ts";
import type { NodeConfig } from "../config.ts";
import { keySecretName } from "../network/gateway-pod.ts";
import { CLIENT_CA_CONFIG_MAP } from "../tls/serving-tls.ts";

interface Need {
  readonly verbs: readonly string[];
  readonly group?: string;
  readonly resource: string;
  readonly subresource?: string;
  readonly namespace?: string;
  readonly name?: string;
}

const FOLLOW = ["list", "watch"];
const FIX = "bind the roles of the Helm chart to this user: see docs/deployment.md";

/** These may be granted in only the namespaces whose pods come here. */
const IN_POD_NAMESPACES: readonly Need[] = [
  { verbs: ["patch", "delete"], resource: "pods" },
  { verbs: ["patch"], resource: "pods", subresource: "status" },
  { verbs: ["create", "patch"], resource: "events" },
  { verbs: FOLLOW, resource: "configmaps" },
  { verbs: FOLLOW, resource: "secrets" },
  { verbs: ["create"], resource: "serviceaccounts", subresource: "token" },
];

function networkNeeds({ name, network }: NodeConfig): readonly Need[] {
  if (!network) return [];
  const { namespace } = network;
  return [
    { verbs: FOLLOW, resource: "nodes" },
    { verbs: FOLLOW, resource: "namespaces" },
    { verbs: FOLLOW, group: "discovery.k8s.io", resource: "endpointslices" },
    { verbs: FOLLOW, group: "networking.k8s.io", resource: "networkpolicies" },
    { verbs: ["create", "patch", "delete"], resource: "pods", namespace },
    { verbs: ["create"], resource: "secrets", namespace },
    { verbs: ["get"], resource: "secrets", namespace, name: keySecretName(name) },
  ];
}

function nodeNeeds({ name, tls }: NodeConfig): readonly Need[] {
  const leases = { group: "coordination.k8s.io", resource: "leases", namespace: "kube-node-lease" };
  return [
    { verbs: ["create"], resource: "nodes" },
    { verbs: ["get", "patch", ...FOLLOW], resource: "nodes", name },
    { verbs: ["patch"], resource: "nodes", subresource: "status", name },
    { verbs: ["create"], ...leases },
    { verbs: ["get", "update"], ...leases, name },
    { verbs: FOLLOW, resource: "pods" },
    { verbs: FOLLOW, resource: "services" },
    { verbs: ["create"], group: "authentication.k8s.io", resource: "tokenreviews" },
    { verbs: ["create"], group: "authorization.k8s.io", resource: "subjectaccessreviews" },
    { verbs: tls.clientCaFile ? [] : FOLLOW, resource: "configmaps", ...CLIENT_CA_CONFIG_MAP },
    {
      verbs: tls.csr ? ["create", ...FOLLOW] : [],
      group: "certificates.k8s.io",
      resource: "certificatesigningrequests",
    },
  ];
}

async function lacking(api: ApiClient, needs: readonly Need[]): Promise<readonly string[]> {
  const asked = needs.flatMap(({ verbs, ...target }) =>
    verbs.map(async (verb) => {
      const { status } = await api.post<{ status: { allowed: boolean } }>(
        "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
        { spec: { resourceAttributes: { verb, ...target } } },
      );
      return status.allowed ? [] : [`${verb} ${[target.resource, target.subresource].filter(Boolean).join("/")}`];
    }),
  );
  return (await Promise.all(asked)).flat();
}

export async function checkPermissions(api: ApiClient, config: NodeConfig): Promise<Check> {
  const name = "cluster permissions";
  const [forNode, forPods] = await Promise.all([
    lacking(api, [...nodeNeeds(config), ...networkNeeds(config)]),
    lacking(api, IN_POD_NAMESPACES),
  ]);
  if (forNode.length > 0)
    return { name, result: "failed", detail: `may not ${[...forNode, ...forPods].join(", ")}`, fix: FIX };
  if (forPods.length === 0) return { name, result: "ok", detail: "all that a node needs" };
  const detail = `may not ${forPods.join(", ")} in every namespace, so pods run, and outlast an outage, only in those where it may`;
  return { name, result: "warning", detail, fix: `unless that is meant, ${FIX}` };
}
