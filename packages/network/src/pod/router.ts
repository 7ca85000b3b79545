import { isIPv4, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { HostPort } from "@podferry/system/host-port";
import { GATEWAY_ADDRESS } from "../addresses.ts";
import type { Holder } from "../holder/holder.ts";
import { readTicket } from "../link/keys.ts";
import { type Caller, linkGreeting } from "../link/protocol.ts";
import { readGreeting, splice } from "../link/sockets.ts";
import { UdpFlows } from "../link/udp-flows.ts";
import type { PodSockets } from "./listening.ts";
import { keyOf, Outbound, type RoutedPod } from "./outbound.ts";
import { Uplink } from "./uplink.ts";

const DRAIN_MS = 1000;

/** A pod without a network of its own can only be dialled, and only over TCP. */
export type Inside = Holder | { readonly dialOwn: (port: number) => Promise<Socket> };

/** Joins one pod's network to the cluster's, and to those of the site's other pods. */
export class Router {
  readonly #uplink: Uplink;
  readonly #flows = new UdpFlows();

  constructor(
    public pod: RoutedPod,
    private readonly inside: Inside,
    sockets: PodSockets,
    private readonly address: HostPort,
  ) {
    this.#uplink = new Uplink(sockets);
    if ("listener" in inside) inside.listener = new Outbound(() => this.pod, inside, this.#uplink, this.#flows);
  }

  /** Anyone on the site's network can come this far. */
  async accept(socket: Socket, greeting: string): Promise<void> {
    const { uid, ip, cluster } = this.pod;
    if (greeting === linkGreeting(uid)) {
      socket.write(`${greeting}\n`);
      return this.#uplink.accept(socket, cluster.key, {
        peerAddress: () => ("listener" in this.inside ? this.address : undefined),
        connect: (caller, channel) => this.#connect(caller, channel),
      });
    }
    const grant = readTicket(cluster.key, greeting);
    if (!grant || !("listener" in this.inside)) throw new Error("the ticket is not for this pod");
    const { from, port, protocol, proof } = grant;
    // A refusal has been told to the peer.
    if (protocol === "TCP") return this.inside.carry(socket, { address: ip, port }, from, proof).catch(() => {});
    socket.write(`${proof}\n`);
    return this.#connect({ from, fromPort: Number(await readGreeting(socket)), port, protocol }, socket);
  }

  /** What the pod sent just before its end is still on its way. */
  async drain(): Promise<void> {
    this.#flows.close();
    for (const giveUpMs = Date.now() + DRAIN_MS; !this.#uplink.isIdle && Date.now() < giveUpMs; ) await sleep(5);
  }

  close(): void {
    this.#flows.close();
    this.#uplink.close();
  }

  async #connect({ from, fromPort, port, protocol }: Caller, channel: Duplex): Promise<void> {
    const { inside } = this;
    const { ip } = this.pod;
    const isPort = (value: number): boolean => Number.isInteger(value) && value > 0 && value < 65_536;
    if (!isIPv4(from) || !isPort(port) || !isPort(fromPort)) throw new Error("the caller's address is not valid");
    if (protocol === "TCP")
      return splice(await ("listener" in inside ? inside.dial(ip, port, from) : inside.dialOwn(port)), channel);
    if (!("listener" in inside)) throw new Error("the pod has no network of its own");
    // The pod would drop a packet from its own address, such as one that its own Service sends back.
    const flow = { address: from === ip ? GATEWAY_ADDRESS : from, port: fromPort, podPort: port };
    this.#flows.add(keyOf(flow), Promise.resolve(channel), (data) => inside.sendDatagram(ip, flow, data));
  }
}
