import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { HostPort } from "@podferry/system/host-port";
import type { Operations } from "@podferry/transport/link";
import { acceptLink, type SecureLink } from "../link/secure-link.ts";
import { readGreeting, TCP_OPTIONS } from "../link/sockets.ts";
import { CONTROL_GREETING, type DaemonApi, type GatewayApi, gatewayKey } from "./protocol.ts";

export type ServedToGateway = Operations<DaemonApi>;

interface GatewayServerOptions {
  readonly nodeKey: string;
  readonly servedTo: (name: string) => ServedToGateway;
  /** A gateway has connected, or gone. */
  readonly onChange: (name: string) => void;
}

export interface PodLink {
  readonly peerAddress: HostPort | undefined;
  readonly closed: Promise<unknown>;
  close(): void;
}

/** The daemon's side of its gateways. They dial it, since from outside the cluster it could not dial them. */
export class GatewayServer {
  readonly #server = createServer(TCP_OPTIONS, (socket) => this.#accept(socket).catch(() => socket.destroy()));
  readonly #sockets = new Set<Socket>();
  readonly #gateways = new Map<string, SecureLink<GatewayApi, DaemonApi>>();
  /** By ticket, the streams to routers that wait for their gateway. */
  readonly #waiting = new Map<string, Duplex>();

  constructor(private readonly options: GatewayServerOptions) {}

  async listen({ host, port }: HostPort): Promise<number> {
    await once(this.#server.listen(port, host), "listening");
    return (this.#server.address() as AddressInfo).port;
  }

  isConnected(name: string): boolean {
    return this.#gateways.has(name);
  }

  /** Joins a gateway to a pod's router. `key` is the pod's. */
  async link(name: string, router: Duplex, key: string): Promise<PodLink> {
    const ticket = randomUUID();
    const closed = new Promise((resolve) => router.on("error", () => {}).once("close", resolve));
    this.#waiting.set(ticket, router);
    try {
      const peerAddress = await this.#gateway(name).link.call("link", { ticket, key });
      return { peerAddress, closed, close: () => router.destroy() };
    } catch (error) {
      router.destroy();
      throw error;
    } finally {
      this.#waiting.delete(ticket);
    }
  }

  async fetch(name: string, address: HostPort): Promise<string> {
    return this.#gateway(name).link.call("fetch", address);
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  #gateway(name: string): SecureLink<GatewayApi, DaemonApi> {
    const gateway = this.#gateways.get(name);
    if (!gateway) throw new Error(`the gateway ${name} has not connected to podferry`);
    return gateway;
  }

  async #accept(socket: Socket): Promise<void> {
    this.#sockets.add(socket.once("close", () => this.#sockets.delete(socket)));
    const greeting = await readGreeting(socket);
    const router = this.#waiting.get(greeting);
    if (greeting !== CONTROL_GREETING && (!this.#waiting.delete(greeting) || router?.destroyed))
      throw new Error("the ticket is not known");
    socket.write(`${greeting}\n`);
    if (!router) return this.#control(socket);
    for (const [from, to] of [
      [socket, router],
      [router, socket],
    ] as const)
      from
        .once("close", () => to.destroy())
        .once("end", () => from.destroy())
        .pipe(to, { end: false });
  }

  async #control(socket: Socket): Promise<void> {
    const { nodeKey, servedTo, onChange } = this.options;
    const gateway = await acceptLink<GatewayApi, DaemonApi>(socket, (name) => gatewayKey(nodeKey, name), servedTo);
    const { identity: name } = gateway;
    this.#gateways.get(name)?.close();
    this.#gateways.set(name, gateway);
    onChange(name);
    await gateway.closed;
    if (this.#gateways.get(name) === gateway && this.#gateways.delete(name)) onChange(name);
  }
}
