import { randomBytes } from "node:crypto";
import type { Pod, Secret } from "@podferry/core";
import { ignoring } from "../api/api-error.ts";
import type { ApiClient } from "../api/client.ts";
import { pathIn } from "../api/paths.ts";
import type { NetworkConfig } from "../config.ts";

/** Its value is the Node's name. */
export const GATEWAY_LABEL = "podferry.io/gateway-of";
/** The remote pod that has the gateway's address. The first is for podferry, and the second for people. */
export const POD_UID_ANNOTATION = "podferry.io/pod-uid";
export const POD_ANNOTATION = "podferry.io/pod";

const KEY_DIR = "/etc/podferry/gateway";
/** A pod whose gateway is on a dead node waits this long for another. */
const TOLERATION_SECONDS = 20;

export const keySecretName = (nodeName: string): string => `${nodeName}-gateway`;

/** In a Secret, so that gateways can read it and it outlives the state directory. */
export async function nodeKeyOf(api: ApiClient, namespace: string, nodeName: string): Promise<string> {
  const name = keySecretName(nodeName);
  const fresh = { metadata: { name }, stringData: { key: randomBytes(32).toString("hex") } };
  await api.post(pathIn(namespace, "secrets"), fresh).catch(ignoring(409));
  const { data } = await api.get<Secret>(pathIn(namespace, "secrets", name));
  if (!data?.key) throw new Error(`the Secret ${namespace}/${name} has no key; delete it`);
  return Buffer.from(data.key, "base64").toString();
}

/** It meets the `restricted` pod security standard. `group` labels it. */
export function gatewayPod(
  { image, podSpec }: NetworkConfig,
  nodeName: string,
  group: string,
  daemonAddress: string,
): Pick<Pod, "spec"> & { readonly metadata: object } {
  const gateway = {
    name: "gateway",
    image,
    args: ["gateway", daemonAddress, "$(NAME)", `${KEY_DIR}/key`],
    env: [{ name: "NAME", valueFrom: { fieldRef: { fieldPath: "metadata.name" } } }],
    resources: { requests: { cpu: "5m", memory: "24Mi" }, limits: { memory: "512Mi" } },
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } },
    volumeMounts: [{ name: "key", mountPath: KEY_DIR, readOnly: true }],
  };
  const sysctls = [
    { name: "net.ipv4.ip_unprivileged_port_start", value: "0" },
    // Its own connections must not take a port on which the remote pod may listen at random.
    { name: "net.ipv4.ip_local_port_range", value: "61000 65535" },
  ];
  const isReal = { matchExpressions: [{ key: "virtual-node.interlink/type", operator: "DoesNotExist" }] };
  const tolerations = ["unreachable", "not-ready"].map((state) => ({
    key: `node.kubernetes.io/${state}`,
    operator: "Exists",
    effect: "NoExecute",
    tolerationSeconds: TOLERATION_SECONDS,
  }));
  return {
    metadata: { generateName: `${nodeName.slice(0, 45)}-gateway-`, labels: { [GATEWAY_LABEL]: group } },
    spec: {
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      terminationGracePeriodSeconds: 1,
      affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [isReal] } } },
      securityContext: { runAsNonRoot: true, runAsUser: 1000, seccompProfile: { type: "RuntimeDefault" }, sysctls },
      ...podSpec,
      tolerations: [...(Array.isArray(podSpec.tolerations) ? podSpec.tolerations : []), ...tolerations],
      containers: [gateway],
      volumes: [{ name: "key", secret: { secretName: keySecretName(nodeName) } }],
    },
  };
}
