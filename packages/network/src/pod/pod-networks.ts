import { once } from "node:events";
import { renameSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer, isIPv4, type Socket } from "node:net";
import { hostname } from "node:os";
import { join } from "node:path";
import { ProviderError, type SandboxSpec } from "@podferry/core";
import { readTextIfPresent } from "@podferry/system/files";
import type { HostPort } from "@podferry/system/host-port";
import { Holder } from "../holder/holder.ts";
import { nameserversIn, ROUTES_FILE, routesOf } from "../holder/routes.ts";
import { linkGreeting } from "../link/protocol.ts";
import { dialTcp, greet, readGreeting, TCP_OPTIONS } from "../link/sockets.ts";
import type { PodSockets } from "./listening.ts";
import type { Router } from "./router.ts";

/** Links, peers' UDP flows, and callers that have not yet said who they are. */
const MAX_CONNECTIONS = 4096;

interface PodNetworksOptions {
  /** podferry's compiled launcher. */
  readonly launcher: () => string;
  /** Set where the pods of a site are on several machines. It is told where this one's routers listen. */
  readonly onAddress?: (podUid: string, address: HostPort) => void;
}

export interface SandboxNetwork {
  readonly sockets: PodSockets;
  /** For a pod that shares its machine's network. Otherwise a holder runs in the sandbox's directory. */
  readonly dialOwn?: (port: number) => Promise<Socket>;
  /** This machine's address as its holders know it, where that is not its loopback. The first counts. */
  readonly machineAddress?: string;
}

const machineResolvConf = (): string => readTextIfPresent("/etc/resolv.conf") ?? "";

/** Before the holder starts, and whenever the pod's network changes. `resolvConf` is that of the holder's own network. */
export function writeRoutes({ dir, network = {} }: SandboxSpec, resolvConf = machineResolvConf()): void {
  const [path, text] = [join(dir, ROUTES_FILE), routesOf(network, nameserversIn(resolvConf))];
  if (readTextIfPresent(path) === text) return;
  writeFileSync(`${path}.new`, text);
  renameSync(`${path}.new`, path);
}

/** podferry's side of the networks of one runtime's pods. */
export class PodNetworks {
  readonly #holders = new Map<string, Holder>();
  readonly #routers = new Map<string, Router>();
  readonly #server = createServer(TCP_OPTIONS, (socket) => this.#accept(socket).catch(() => socket.destroy()));
  #listening: Promise<AddressInfo> | undefined;

  constructor(private readonly options: PodNetworksOptions) {}

  /** Gives a pod that is on the cluster's network its router, or brings that up to date. */
  async route(
    { ref: { podUid: uid }, dir, ip, network }: SandboxSpec & { readonly ip: string },
    { sockets, dialOwn, machineAddress }: SandboxNetwork,
  ): Promise<void> {
    if (!network?.cluster) return;
    const nameservers = nameserversIn(machineResolvConf());
    const pod = { uid, ip, cluster: network.cluster, isEgressRestricted: network.egress !== undefined, nameservers };
    const [{ Router }, bound] = await Promise.all([import("./router.ts"), this.#listen(machineAddress)]);
    const address = { host: this.options.onAddress ? hostname() : bound.address, port: bound.port };
    this.options.onAddress?.(uid, address);
    const router =
      this.#routers.get(uid) ?? new Router(pod, dialOwn ? { dialOwn } : this.#holderOf(uid, dir), sockets, address);
    router.pod = pod;
    this.#routers.set(uid, router);
  }

  /** As the pod itself would. A name is looked up on the machine. */
  async dial(uid: string, dir: string, host: string, port: number): Promise<Socket> {
    const address = isIPv4(host) ? host : (await (await import("node:dns/promises")).lookup(host, 4)).address;
    return this.#holderOf(uid, dir).dial(address, port);
  }

  async connect(uid: string): Promise<Socket> {
    if (!this.#routers.has(uid)) throw new ProviderError("bad-request", "the pod is not on the cluster's network");
    const { address, port } = await this.#listen();
    return greet(await dialTcp({ host: address, port }), linkGreeting(uid));
  }

  async release(uid: string): Promise<void> {
    await this.#routers.get(uid)?.drain();
    for (const open of [this.#routers, this.#holders]) {
      open.get(uid)?.close();
      open.delete(uid);
    }
  }

  /** The pods keep their networks, and all but the way to the cluster. */
  close(): void {
    for (const each of [...this.#routers.values(), ...this.#holders.values()]) each.close();
    this.#server.close();
  }

  #holderOf(uid: string, dir: string): Holder {
    const known = this.#holders.get(uid);
    if (known?.isAttached) return known;
    known?.close();
    const holder = new Holder(this.options.launcher(), dir);
    this.#holders.set(uid, holder);
    return holder;
  }

  #listen(host = this.options.onAddress ? "0.0.0.0" : "127.0.0.1"): Promise<AddressInfo> {
    const at = async (address: string): Promise<AddressInfo> => {
      this.#server.maxConnections = MAX_CONNECTIONS;
      await once(this.#server.listen(0, address).unref(), "listening");
      return this.#server.address() as AddressInfo;
    };
    // Peers then go through their gateways.
    this.#listening ??= at(host).catch(() => at("127.0.0.1"));
    return this.#listening;
  }

  async #accept(socket: Socket): Promise<void> {
    const greeting = await readGreeting(socket);
    const router = this.#routers.get(greeting.split(":")[0] ?? "");
    if (!router) throw new Error("no such pod is here");
    await router.accept(socket, greeting);
  }
}
