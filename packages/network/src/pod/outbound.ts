import { lookup } from "node:dns/promises";
import type { Duplex } from "node:stream";
import type { ClusterNetwork, Protocol } from "@podferry/core";
import { errorCode } from "@podferry/system/files";
import type { Holder, HolderListener, Syn } from "../holder/holder.ts";
import type { Flow } from "../holder/packets.ts";
import { onDatagrams, sendDatagram } from "../link/datagrams.ts";
import type { Destination, Endpoint } from "../link/protocol.ts";
import { MAX_STREAMS } from "../link/secure-link.ts";
import { dialTcp, readGreeting, splice } from "../link/sockets.ts";
import type { UdpFlows } from "../link/udp-flows.ts";
import { resolve } from "./dns.ts";
import type { Uplink } from "./uplink.ts";

/** How long a new connection waits for a link. */
const LINK_PATIENCE_MS = 30_000;
/** A lookup waits only for the first link, and for a moment after a cut, since the site's names wait behind it. */
const DNS_PATIENCE_MS = 3000;
const MAX_QUERIES = 128;
const PEER_MS = 5000;
/** After a peer could not be reached directly, as behind a firewall, its traffic takes the link for this long. */
const DETOUR_MS = 60_000;

export interface RoutedPod {
  readonly uid: string;
  /** As the pod sees it. */
  readonly ip: string;
  readonly cluster: ClusterNetwork;
  readonly isEgressRestricted: boolean;
  readonly nameservers: readonly string[];
}

export const keyOf = ({ address, port, podPort }: Flow): string => `${address}:${port}:${podPort}`;

function anyOf(endpoints: readonly Endpoint[]): Endpoint {
  const endpoint = endpoints[Math.floor(Math.random() * endpoints.length)];
  if (!endpoint) throw Object.assign(new Error("nothing there may be reached"), { code: "ECONNREFUSED" });
  return endpoint;
}

/** Carries what a pod sends to the cluster's addresses. */
export class Outbound implements HolderListener {
  readonly #beganAtMs = Date.now();
  readonly #dialling = new Set<string>();
  readonly #detours = new Map<string, number>();
  #queries = 0;

  constructor(
    private readonly pod: () => RoutedPod,
    private readonly holder: Holder,
    private readonly uplink: Uplink,
    private readonly flows: UdpFlows,
  ) {}

  onSyn(syn: Syn): void {
    const key = keyOf(syn);
    if (this.#dialling.has(key) || this.#dialling.size >= MAX_STREAMS) return;
    this.#dialling.add(key);
    (this.#isDns(syn) ? this.#serveDns(syn) : this.#connect(syn))
      .catch(() => this.holder.refuse(syn))
      .finally(() => this.#dialling.delete(key));
  }

  onDatagram(flow: Flow, data: Buffer): void {
    const deliver = (answer: Buffer): void => this.holder.sendDatagram(this.pod().ip, flow, answer);
    if (this.#isDns(flow)) this.#resolve("UDP", data, deliver);
    else this.flows.send(keyOf(flow), data, () => this.#openUdp(flow), deliver);
  }

  async #connect(syn: Syn): Promise<void> {
    const destination = { address: syn.address, port: syn.port, protocol: "TCP" } as const;
    const endpoint = anyOf(await this.uplink.route(destination, LINK_PATIENCE_MS));
    const forward = async (peer: NonNullable<Endpoint["peer"]>): Promise<true> => {
      await this.holder.forward(syn, (await lookup(peer.host, 4)).address, peer.port, peer);
      return true;
    };
    if (await this.#directly(endpoint, forward)) return;
    const channel = await this.uplink.dial(destination, endpoint, LINK_PATIENCE_MS);
    await this.holder.accept(syn).then(
      (socket) => splice(socket, channel),
      (error) => channel.destroy(error),
    );
  }

  async #openUdp({ address, port, podPort }: Flow): Promise<Duplex> {
    const destination = { address, port, protocol: "UDP" } as const;
    const endpoint = anyOf(await this.uplink.route(destination, LINK_PATIENCE_MS));
    const direct = await this.#directly(endpoint, async (peer) => {
      const socket = await dialTcp(peer, PEER_MS).catch((cause) => Promise.reject(new Error("no peer", { cause })));
      socket.write(`${peer.ticket}\n`);
      if ((await readGreeting(socket)) !== peer.proof) {
        socket.destroy();
        throw new Error("another program answers at that port");
      }
      socket.write(`${podPort}\n`);
      return socket;
    });
    return direct ?? this.uplink.dial(destination, endpoint, LINK_PATIENCE_MS);
  }

  /** Nothing if the endpoint must be reached through the link. */
  async #directly<T>(
    { peer }: Endpoint,
    reach: (peer: NonNullable<Endpoint["peer"]>) => Promise<T>,
  ): Promise<T | undefined> {
    if (!peer || Date.now() < (this.#detours.get(`${peer.host}:${peer.port}`) ?? 0)) return undefined;
    return reach(peer).catch((error) => {
      if (errorCode(error) === "ECONNREFUSED") throw error;
      for (const [key, untilMs] of this.#detours) if (untilMs < Date.now()) this.#detours.delete(key);
      this.#detours.set(`${peer.host}:${peer.port}`, Date.now() + DETOUR_MS);
      return undefined;
    });
  }

  #isDns({ address, port }: Flow): boolean {
    return port === 53 && address === this.pod().cluster.nameserver;
  }

  async #serveDns(syn: Syn): Promise<void> {
    const socket = await this.holder.accept(syn);
    socket.setTimeout(PEER_MS, () => socket.destroy());
    onDatagrams(socket, (query) => this.#resolve("TCP", query, (answer) => sendDatagram(socket, answer)));
  }

  #resolve(protocol: Protocol, query: Buffer, deliver: (answer: Buffer) => void): void {
    if (this.#queries >= MAX_QUERIES) return;
    this.#queries++;
    this.#answer(protocol, query)
      .then(
        (answer) => answer && deliver(answer),
        () => {},
      )
      .finally(() => this.#queries--);
  }

  async #answer(protocol: Protocol, query: Buffer): Promise<Buffer | undefined> {
    const { cluster, nameservers, isEgressRestricted } = this.pod();
    const { cutAtMs } = this.uplink;
    const patienceMs =
      (cutAtMs === undefined ? this.#beganAtMs + LINK_PATIENCE_MS : cutAtMs + DNS_PATIENCE_MS) - Date.now();
    const destination: Destination = { address: cluster.nameserver, port: 53, protocol };
    const dialCluster = async (): Promise<Duplex> =>
      this.uplink.dial(destination, anyOf(await this.uplink.route(destination, patienceMs)), 0);
    // A policy that denies the cluster's DNS denies the site's too.
    if (isEgressRestricted) anyOf(await this.uplink.route(destination, patienceMs));
    return resolve({ domain: cluster.domain, nameservers, dialCluster }, protocol, query);
  }
}
