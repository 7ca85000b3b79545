import { isIPv4 } from "node:net";
import type { Pod, Protocol } from "@podferry/core";
import { isWithin } from "@podferry/network/addresses";
import { type Caller, type Destination, type Endpoint, ticketFor } from "@podferry/network/link";
import { allows, backendsOf, stickyBackend } from "@podferry/network/policy";
import type { HostPort } from "@podferry/system/host-port";
import type { ClusterView } from "./cluster-view.ts";

/** Of a Service's backends, a pod is told a random few. */
const MAX_BACKENDS = 8;

/** A pod of this node that has an address. */
export interface RemotePod {
  readonly pod: Pod;
  readonly ip: string;
  readonly key: string;
  readonly peerAddress?: HostPort;
}

interface RoutingOptions {
  readonly view: ClusterView;
  readonly cidrs: () => readonly string[];
  readonly remotePodAt: (address: string) => RemotePod | undefined;
}

function sample(endpoints: readonly Endpoint[]): Endpoint[] {
  const ranked = endpoints.map((endpoint) => ({ endpoint, rank: Math.random() })).sort((a, b) => a.rank - b.rank);
  return ranked.slice(0, MAX_BACKENDS).map(({ endpoint }) => endpoint);
}

/** Says where a remote pod's connections lead, and who may connect to it. */
export class Routing {
  constructor(private readonly options: RoutingOptions) {}

  async route({ ip: from }: RemotePod, destination: Destination): Promise<Endpoint[]> {
    const { protocol } = destination;
    const candidates = this.#candidates(from, destination);
    const verdicts = await Promise.all(
      candidates.map(({ address, port }) => this.#allows(from, address, port, protocol)),
    );
    return candidates
      .filter((_, index) => verdicts[index])
      .map((endpoint) => {
        const { pod, key, peerAddress } = this.options.remotePodAt(endpoint.address) ?? {};
        if (!pod || !key || !peerAddress) return endpoint;
        const grant = { uid: pod.metadata.uid, from, port: endpoint.port, protocol };
        return { ...endpoint, peer: { ...peerAddress, ...ticketFor(key, grant) } };
      });
  }

  admits({ ip }: RemotePod, { from, port, protocol }: Caller): Promise<boolean> {
    return this.#allows(from, ip, port, protocol);
  }

  /** A gateway dials nothing outside the cluster's ranges, but for a Service's backends. */
  #candidates(from: string, destination: Destination): Endpoint[] {
    const { view, cidrs } = this.options;
    const { address, port } = destination;
    const service = isIPv4(address) ? view.service(address) : undefined;
    if (!service) return isWithin(cidrs(), address) ? [{ address, port }] : [];
    const backends = backendsOf(service, view.slicesOf(service), destination);
    return service.spec.sessionAffinity === "ClientIP" ? stickyBackend(backends, from) : sample(backends);
  }

  async #allows(from: string, to: string, port: number, protocol: Protocol): Promise<boolean> {
    const { view, remotePodAt } = this.options;
    // No policy keeps a pod from itself.
    if (!view.hasPolicies || from === to) return true;
    const [source, target] = await Promise.all(
      [from, to].map((address) => remotePodAt(address)?.pod ?? view.podAt(address)),
    );
    const connection = { source: view.partyOf(from, source), target: view.partyOf(to, target), port, protocol };
    return allows(view.policiesOf(source, target), connection);
  }
}
