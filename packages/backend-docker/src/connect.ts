import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import type { Duplex } from "node:stream";
import { attachment, type Inspection } from "./containers.ts";
import type { Daemon } from "./daemon.ts";
import { runInside } from "./exec.ts";
import { relayThrough } from "./relay.ts";

/**
 * Whether this process is on the far side of the sandbox's bridge. Dialling the pod would not tell: every Docker host
 * uses the same private addresses, so another daemon's container might answer. The sandbox fetches a secret instead.
 */
async function isGateway(daemon: Daemon, sandboxId: string, gateway: string): Promise<boolean> {
  const secret = randomUUID();
  const server = createServer((socket) => socket.on("error", () => {}).end(secret));
  try {
    await once(server.listen(0, gateway), "listening");
    const { port } = server.address() as AddressInfo;
    return (await runInside(daemon, sandboxId, ["nc", "-w", "1", gateway, String(port)])) === secret;
  } catch {
    return false;
  } finally {
    server.close();
  }
}

export class PodDialer {
  readonly #gateways = new Map<string, Promise<boolean>>();

  constructor(private readonly daemon: Daemon) {}

  async connect(sandbox: Inspection, host: string, port: number): Promise<Duplex> {
    const network = attachment(sandbox);
    if (network?.ip !== host || !(await this.#routable(sandbox.Id, network.gateway))) {
      return relayThrough(this.daemon, sandbox.Id, host, port);
    }
    const socket = connect({ host, port, allowHalfOpen: true });
    await once(socket, "connect");
    return socket;
  }

  async #routable(sandboxId: string, gateway: string): Promise<boolean> {
    if (gateway === "") return false;
    const routable = this.#gateways.get(gateway) ?? isGateway(this.daemon, sandboxId, gateway);
    this.#gateways.set(gateway, routable);
    return routable;
  }
}
