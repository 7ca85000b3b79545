import { createSocket } from "node:dgram";
import { createServer } from "node:net";
import type { Duplex } from "node:stream";
import type { Caller, ListeningPorts } from "../link/protocol.ts";
import { splice, TCP_OPTIONS } from "../link/sockets.ts";
import { UdpFlows } from "../link/udp-flows.ts";

const MAX_PORTS = 4096;

/** Listens wherever the remote pod does. */
export class Listeners {
  readonly #open = new Map<string, { close(): void }>();
  readonly #flows = new UdpFlows();

  constructor(private readonly connect: (caller: Caller) => Promise<Duplex>) {}

  follow({ TCP, UDP }: ListeningPorts): void {
    const wanted = new Map<string, () => { close(): void }>([
      ...TCP.slice(0, MAX_PORTS).map((port) => [`TCP ${port}`, () => this.#tcp(port)] as const),
      ...UDP.slice(0, MAX_PORTS).map((port) => [`UDP ${port}`, () => this.#udp(port)] as const),
    ]);
    for (const [name, listener] of this.#open) if (!wanted.has(name) && this.#open.delete(name)) listener.close();
    for (const [name, open] of wanted) if (!this.#open.has(name)) this.#open.set(name, open());
  }

  close(): void {
    this.follow({ TCP: [], UDP: [] });
    this.#flows.close();
  }

  #tcp(port: number): { close(): void } {
    const server = createServer({ ...TCP_OPTIONS, pauseOnConnect: true }, (socket) => {
      const { remoteAddress: from = "", remotePort: fromPort = 0 } = socket.on("error", () => {});
      this.connect({ from, fromPort, port, protocol: "TCP" }).then(
        (channel) => splice(socket, channel),
        () => socket.destroyed || socket.resetAndDestroy(),
      );
    });
    return server.on("error", (error) => console.error(`port ${port}: ${error.message}`)).listen(port, "0.0.0.0");
  }

  #udp(port: number): { close(): void } {
    const socket = createSocket("udp4").on("error", (error) => console.error(`port ${port}: ${error.message}`));
    let isOpen = true;
    socket.on("message", (data, { address: from, port: fromPort }) =>
      this.#flows.send(
        `${from}:${fromPort}:${port}`,
        data,
        () => this.connect({ from, fromPort, port, protocol: "UDP" }),
        (answer) => isOpen && socket.send(answer, fromPort, from),
      ),
    );
    socket.bind(port);
    return {
      close() {
        isOpen = false;
        socket.close();
      },
    };
  }
}
