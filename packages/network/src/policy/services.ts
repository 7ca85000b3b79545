/** kube-proxy's work, done here so that policies are applied to the pod that is really reached, and a peer is found. */
import { createHash } from "node:crypto";
import type { V1EndpointSlice } from "@kubernetes/client-node/dist/gen/models/V1EndpointSlice.js";
import type { ObjectMeta, Service } from "@podferry/core";
import type { Destination, Endpoint } from "../link/protocol.ts";

export type EndpointSlice = Pick<V1EndpointSlice, "addressType" | "endpoints" | "ports"> & {
  readonly metadata: ObjectMeta;
};

export function backendsOf(
  { spec }: Service,
  slices: readonly EndpointSlice[],
  { port, protocol }: Destination,
): Endpoint[] {
  const served = spec.ports?.find((it) => it.port === port && (it.protocol ?? "TCP") === protocol);
  const all = slices.flatMap(({ addressType, endpoints, ports }) => {
    const target =
      served && addressType === "IPv4" && ports?.find(({ name = "" }) => name === (served.name ?? ""))?.port;
    return target
      ? (endpoints ?? []).map(({ addresses: [address = ""], conditions }) => ({ address, port: target, conditions }))
      : [];
  });
  const ready = all.filter(({ conditions }) => conditions?.ready !== false);
  // Like kube-proxy, it uses pods that are stopping if there are no others.
  const used = ready.length > 0 ? ready : all.filter(({ conditions }) => conditions?.serving && conditions.terminating);
  return used.map(({ address, port }) => ({ address, port }));
}

/** For `sessionAffinity: ClientIP`. The choice holds for as long as that backend does. */
export function stickyBackend(backends: readonly Endpoint[], client: string): Endpoint[] {
  const rankOf = ({ address }: Endpoint): string => createHash("sha1").update(`${client} ${address}`).digest("hex");
  return backends.toSorted((a, b) => rankOf(a).localeCompare(rankOf(b))).slice(0, 1);
}
