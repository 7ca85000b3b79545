import { once } from "node:events";
import { type AddressInfo, connect, createServer, type NetConnectOpts, type Socket } from "node:net";

/** A relay on a loopback port. */
export class CuttableLink {
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (near) => this.relay(near));
  private isCut = false;

  constructor(private readonly target: NetConnectOpts) {}

  async listen(): Promise<number> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return (this.server.address() as AddressInfo).port;
  }

  async whileCut(meanwhile: () => Promise<void>): Promise<void> {
    this.isCut = true;
    for (const socket of this.sockets) socket.destroy();
    await meanwhile();
    this.isCut = false;
  }

  close(): void {
    for (const socket of this.sockets) socket.destroy();
    this.server.close();
  }

  private relay(near: Socket): void {
    if (this.isCut) return void near.destroy();
    const far = connect({ ...this.target, noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      this.sockets.add(from);
      from.pipe(to);
      from.on("error", () => {}).on("close", () => this.sockets.delete(from) && to.destroy());
    }
  }
}
