import { readFile, writeFile } from "node:fs/promises";
import { connect, createServer, type NetConnectOpts, type Socket } from "node:net";
import type { LabLogin } from "@podferry/lab";
import { listenOnLoopback } from "./listening.ts";

/** A relay on a loopback port that can be cut, silenced or taken down. */
export class FaultyLink {
  port = 0;
  /** While set, new connections are refused. */
  down = false;
  dials = 0;
  /** Sees each chunk before it is passed on, and may `cut` to lose it. */
  onData: (chunk: Buffer, from: "client" | "server") => void = () => {};
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (client) => this.relay(client));

  private constructor(private readonly target: NetConnectOpts) {}

  static async to(target: NetConnectOpts): Promise<FaultyLink> {
    const link = new FaultyLink(target);
    link.port = await listenOnLoopback(link.server);
    return link;
  }

  /** Also gives the login that leads through the link. Its host key is written to `knownHostsFile`. */
  static async toSshd(login: LabLogin, knownHostsFile: string): Promise<{ link: FaultyLink; ssh: LabLogin }> {
    const link = await FaultyLink.to({ host: login.host, port: login.port });
    const known = await readFile(login.knownHostsFile, "utf8");
    await writeFile(knownHostsFile, known.replace(`]:${login.port}`, `]:${link.port}`));
    return { link, ssh: { ...login, port: link.port, knownHostsFile } };
  }

  /** Whether a connection is open that has not been silenced. */
  get isInUse(): boolean {
    return [...this.sockets].some((socket) => !socket.isPaused());
  }

  cut(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  silence(): void {
    for (const socket of this.sockets) socket.unpipe();
  }

  async whileDown(meanwhile: () => Promise<void>): Promise<void> {
    this.down = true;
    this.cut();
    await meanwhile();
    this.down = false;
  }

  close(): void {
    this.cut();
    this.server.close();
  }

  private relay(client: Socket): void {
    this.dials++;
    if (this.down) return void client.destroy();
    const server = connect({ ...this.target, noDelay: true });
    for (const [side, from, to] of [
      ["client", client, server],
      ["server", server, client],
    ] as const) {
      this.sockets.add(from);
      from.on("data", (chunk: Buffer) => this.onData(chunk, side)).pipe(to);
      from.on("error", () => {}).on("close", () => this.sockets.delete(from) && to.destroy());
    }
  }
}
