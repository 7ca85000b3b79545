import type { Duplex } from "node:stream";
import type { Pod, PodNetwork, PodReport, Provider, Service } from "@podferry/core";
import { isTerminal } from "@podferry/core/status";
import type { HostPort } from "@podferry/system/host-port";
import { ifPossible } from "@podferry/system/if-possible";
import { repeat } from "@podferry/system/repeat";
import { pause } from "@podferry/system/waiting";
import { serveConnection } from "@podferry/transport/connection";
import type { Operations } from "@podferry/transport/link";
import { AUTHORITATIVE_ANSWER, decode, encode, RECURSION_AVAILABLE } from "dns-packet";
import { PRIVATE_CIDR } from "../addresses.ts";
import { onDatagrams, sendDatagram } from "../link/datagrams.ts";
import { derivedKey, ticketFor } from "../link/keys.ts";
import type { ClusterApi, Destination, Endpoint, RouterApi } from "../link/protocol.ts";
import { connectLink, type SecureLink } from "../link/secure-link.ts";
import { RCODE } from "../pod/dns.ts";
import { DOMAIN, endpointsAt, NAMESERVER, podAddress, recordsFor } from "./directory.ts";

interface LinkedPod {
  pod: Pod;
  readonly ip: string;
  readonly key: string;
  isLinking?: true;
  secure?: SecureLink<RouterApi, ClusterApi>;
  peerAddress?: HostPort;
}

/** Stands in for a cluster, so that the pods of one `podferry run` find each other through its files' Services. */
export class StandaloneNetwork {
  #pods: readonly LinkedPod[] = [];
  readonly #closing = new AbortController();
  #lastPort = 0;

  constructor(
    private readonly connectNetwork: NonNullable<Provider["connectNetwork"]>,
    private readonly services: readonly Service[],
    private readonly key: string,
    private readonly onProblem: (pod: Pod, error: unknown) => void,
  ) {}

  /** Gives the run's pod of this number its address. A later process with the same key gives it the same. */
  add(pod: Pod, number: number): PodNetwork | undefined {
    if (pod.spec.hostNetwork) return undefined;
    const [ip, key] = [podAddress(number), derivedKey(this.key, pod.metadata.uid)];
    if (!this.#find(pod.metadata.uid))
      this.#pods = [...this.#pods.filter((other) => !isTerminal(other.pod.status) || other.secure), { pod, ip, key }];
    return { cluster: { ip, key, cidrs: [PRIVATE_CIDR], nameserver: NAMESERVER, domain: DOMAIN } };
  }

  onReport({ uid, status }: PodReport): void {
    const own = this.#find(uid);
    if (!own) return;
    own.pod = { ...own.pod, status };
    if (own.isLinking || !status.podIP) return;
    own.isLinking = true;
    const onError = (error: unknown): void => void (isTerminal(own.pod.status) || this.onProblem(own.pod, error));
    void repeat(() => this.#link(own), onError, this.#closing.signal);
  }

  close(): void {
    this.#closing.abort();
    for (const { secure } of this.#pods) secure?.close();
  }

  #find(uid: string): LinkedPod | undefined {
    return this.#pods.find(({ pod }) => pod.metadata.uid === uid);
  }

  async #link(own: LinkedPod): Promise<number | undefined> {
    if (isTerminal(own.pod.status)) return undefined;
    own.secure = await connectLink(
      await this.connectNetwork(own.pod.metadata.uid),
      "run",
      own.key,
      this.#servedTo(own),
    );
    if (this.#closing.signal.aborted) own.secure.close();
    own.peerAddress = await own.secure.link.call("peerAddress", null);
    await own.secure.closed;
    own.secure = undefined;
    return 1000;
  }

  #servedTo(own: LinkedPod): Operations<ClusterApi> {
    return {
      listen: () => {},
      route: (destination) => this.#route(own, destination),
      dial: async ({ destination: { protocol }, endpoint: { address, port } }, channel) => {
        if (address === NAMESERVER) return this.#serveDns(channel);
        const target = await this.#linked(address);
        this.#lastPort = (this.#lastPort + 1) % 4000;
        const caller = { from: own.ip, fromPort: 61_000 + this.#lastPort, port, protocol };
        serveConnection(await target.link.stream("connect", caller), channel);
      },
    };
  }

  /** A pod can be ready a moment before its link is. */
  async #linked(address: string): Promise<SecureLink<RouterApi, ClusterApi>> {
    const target = this.#pods.find(({ ip }) => ip === address);
    while (target?.isLinking && !target.secure && !isTerminal(target.pod.status) && !this.#closing.signal.aborted)
      await pause(20, this.#closing.signal);
    if (!target?.secure) throw Object.assign(new Error("no pod runs at this address"), { code: "ECONNREFUSED" });
    return target.secure;
  }

  #route({ ip: from }: LinkedPod, destination: Destination): Endpoint[] {
    return endpointsAt(this.services, this.#pods, destination).map((endpoint) => {
      const { pod, key, peerAddress } = this.#pods.find(({ ip }) => ip === endpoint.address) ?? {};
      if (!pod || !key || !peerAddress) return endpoint;
      const grant = { uid: pod.metadata.uid, from, port: endpoint.port, protocol: destination.protocol };
      return { ...endpoint, peer: { ...peerAddress, ...ticketFor(key, grant) } };
    });
  }

  #serveDns(channel: Duplex): void {
    const answer = (query: Buffer): Buffer => {
      const { id, questions = [] } = decode(query);
      const answers = questions[0] && recordsFor(this.services, this.#pods, questions[0]);
      const flags = AUTHORITATIVE_ANSWER | RECURSION_AVAILABLE | (answers ? RCODE.ok : RCODE.noSuchName);
      return encode({ type: "response", id, flags, questions, answers });
    };
    onDatagrams(channel, (query) => ifPossible(() => sendDatagram(channel, answer(query))));
  }
}
