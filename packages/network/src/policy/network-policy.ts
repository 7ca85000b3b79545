/** NetworkPolicy as pure rules. The cluster's own network plugin sees only a remote pod's gateway, and so cannot apply them. */
import type { V1NetworkPolicyPeer } from "@kubernetes/client-node/dist/gen/models/V1NetworkPolicyPeer.js";
import type { V1NetworkPolicyPort } from "@kubernetes/client-node/dist/gen/models/V1NetworkPolicyPort.js";
import type { V1NetworkPolicySpec } from "@kubernetes/client-node/dist/gen/models/V1NetworkPolicySpec.js";
import type { EgressRule, ObjectMeta, Pod, Protocol } from "@podferry/core";
import { containersOf } from "@podferry/core/spec";
import { isWithin } from "../addresses.ts";
import { type Labels, selects } from "./selectors.ts";

interface Rule {
  readonly from?: readonly V1NetworkPolicyPeer[];
  readonly to?: readonly V1NetworkPolicyPeer[];
  readonly ports?: readonly V1NetworkPolicyPort[];
}

export interface NetworkPolicy {
  readonly metadata: ObjectMeta;
  readonly spec: Pick<V1NetworkPolicySpec, "podSelector" | "policyTypes"> & {
    readonly ingress?: readonly Rule[];
    readonly egress?: readonly Rule[];
  };
}

/** One end of a connection. An address that is no pod's has only that. */
export interface Party {
  readonly address: string;
  readonly pod?: Pod;
  readonly namespaceLabels?: Labels;
}

export interface Connection {
  readonly source: Party;
  readonly target: Party;
  readonly port: number;
  readonly protocol: Protocol;
}

/** Nothing if no policy isolates the pod in this direction. */
function rulesFor(
  policies: readonly NetworkPolicy[],
  pod: Pod | undefined,
  type: "Ingress" | "Egress",
): Rule[] | undefined {
  const own = policies.filter(
    ({ metadata, spec }) =>
      pod !== undefined &&
      metadata.namespace === pod.metadata.namespace &&
      spec.policyTypes?.includes(type) &&
      selects(spec.podSelector ?? {}, pod.metadata.labels ?? {}),
  );
  return own.length > 0
    ? own.flatMap(({ spec }) => (type === "Ingress" ? spec.ingress : spec.egress) ?? [])
    : undefined;
}

function isPeer(
  { ipBlock, podSelector = {}, namespaceSelector }: V1NetworkPolicyPeer,
  namespace: string | undefined,
  { address, pod, namespaceLabels = {} }: Party,
): boolean {
  if (ipBlock) return isWithin([ipBlock.cidr], address) && !isWithin(ipBlock.except ?? [], address);
  if (!pod) return false;
  const isInNamespace = namespaceSelector
    ? selects(namespaceSelector, namespaceLabels)
    : pod.metadata.namespace === namespace;
  return isInNamespace && selects(podSelector, pod.metadata.labels ?? {});
}

export function namedPort(pod: Pod | undefined, name: string, wanted: string): number | undefined {
  const ports = pod ? containersOf(pod).flatMap(({ container }) => container.ports ?? []) : [];
  return ports.find((port) => port.name === name && (port.protocol ?? "TCP") === wanted)?.containerPort;
}

function isPort({ protocol = "TCP", port, endPort }: V1NetworkPolicyPort, connection: Connection): boolean {
  if (protocol !== connection.protocol) return false;
  if (typeof port === "string") return namedPort(connection.target.pod, port, protocol) === connection.port;
  return port === undefined || (connection.port >= port && connection.port <= (endPort ?? port));
}

const noneOrSome = <T>(items: readonly T[] | undefined, holds: (item: T) => boolean): boolean =>
  !items?.length || items.some(holds);

export function allows(policies: readonly NetworkPolicy[], connection: Connection): boolean {
  const { source, target } = connection;
  const passes = (own: Party, type: "Ingress" | "Egress", other: Party): boolean =>
    rulesFor(policies, own.pod, type)?.some(
      (rule) =>
        noneOrSome(rule.from ?? rule.to, (peer) => isPeer(peer, own.pod?.metadata.namespace, other)) &&
        noneOrSome(rule.ports, (port) => isPort(port, connection)),
    ) ?? true;
  return passes(source, "Egress", target) && passes(target, "Ingress", source);
}

/** What a pod may reach outside the cluster, where no address has labels or named ports. */
export function egressOf(policies: readonly NetworkPolicy[], pod: Pod): EgressRule[] | undefined {
  return rulesFor(policies, pod, "Egress")?.flatMap((rule) => {
    const blocks = rule.to?.length ? rule.to.flatMap(({ ipBlock }) => ipBlock ?? []) : [{ cidr: "0.0.0.0/0" }];
    const ports = rule.ports?.flatMap(
      ({ protocol = "TCP", port, endPort }): NonNullable<EgressRule["ports"]> =>
        typeof port === "string" || (protocol !== "TCP" && protocol !== "UDP")
          ? []
          : [{ protocol, first: port ?? 1, last: endPort ?? port ?? 65_535 }],
    );
    return blocks.map((block) => ({ ...block, ports: rule.ports?.length ? ports : undefined }));
  });
}
