/** Jobs and gateways outlive upgrades, so all of this only grows. */
import type { Protocol } from "@podferry/core";
import type { HostPort } from "@podferry/system/host-port";

export interface Destination {
  readonly address: string;
  readonly port: number;
  readonly protocol: Protocol;
}

/** Where a destination leads: to itself, or to one of a Service's backends. */
export interface Endpoint {
  readonly address: string;
  readonly port: number;
  /** For a pod of the same site: where its router listens, and what to tell it. */
  readonly peer?: HostPort & { readonly ticket: string; readonly proof: string };
}

export interface Caller {
  readonly from: string;
  readonly fromPort: number;
  /** The pod's. */
  readonly port: number;
  readonly protocol: Protocol;
}

export type ListeningPorts = Readonly<Record<Protocol, readonly number[]>>;

/** What a pod's router asks of the other end of its link. Streams carry TCP as it is, and UDP as datagrams. */
export interface ClusterApi {
  /** Those that the pod may reach, which can be none. */
  route(destination: Destination): readonly Endpoint[];
  /** The endpoint must be one of the destination's. */
  dial(request: { readonly destination: Destination; readonly endpoint: Omit<Endpoint, "peer"> }): void;
  listen(ports: ListeningPorts): void;
}

export interface RouterApi {
  /** Where the site's other pods reach this router. Nothing if the pod has no network of its own. */
  peerAddress(request: null): HostPort | undefined;
  connect(caller: Caller): void;
}

/** A router's port takes this greeting for a link, and otherwise a peer's ticket. */
export const linkGreeting = (podUid: string): string => `${podUid}:link`;
