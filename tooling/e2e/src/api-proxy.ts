import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { Agent, createServer, request, type Server } from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import type { Cluster } from "@podferry/testkit/cluster";

export type Fault =
  | { readonly status: number; readonly message?: string; readonly headers?: Readonly<Record<string, string>> }
  /** Answers a watch with the event that ends an expired one. */
  | "expired"
  /** Passes the request on, and cuts the connection instead of answering. */
  | "lose-answer"
  | { readonly rewrite: (body: string) => string };

/** Stands between a daemon and the lab's API server, to record requests and inject faults. */
export class ApiProxy {
  /** As `METHOD /path?query`, decoded. */
  readonly requests: string[] = [];
  faultFor: (request: string) => Fault | undefined = () => undefined;
  private readonly server: Server;
  private readonly agent: Agent;

  private constructor(private readonly cluster: Cluster) {
    const { ca, cert, key } = cluster.tls;
    this.agent = new Agent({ ca, keepAlive: true });
    this.server = createServer({ cert, key }, (incoming, response) => this.handle(incoming, response));
  }

  static async start(cluster: Cluster): Promise<ApiProxy> {
    const proxy = new ApiProxy(cluster);
    await once(proxy.server.listen(0, "127.0.0.1"), "listening");
    return proxy;
  }

  get url(): string {
    return `https://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  cutConnections(): void {
    this.server.closeAllConnections();
  }

  close(): void {
    this.server.close().closeAllConnections();
    this.agent.destroy();
  }

  private handle(incoming: IncomingMessage, response: ServerResponse): void {
    const { method, url = "", headers } = incoming;
    const line = `${method} ${decodeURIComponent(url)}`;
    this.requests.push(line);
    const fault = this.faultFor(line);
    if (fault === "expired") {
      response.end(
        `${JSON.stringify({ type: "ERROR", object: { code: 410, message: "too old resource version" } })}\n`,
      );
    } else if (typeof fault === "object" && "status" in fault) {
      response.writeHead(fault.status, fault.headers).end(JSON.stringify({ message: fault.message ?? "injected" }));
    } else {
      const cut = (): void => void response.destroy();
      const outgoing = request(this.cluster.server + url, { method, headers, agent: this.agent }, (answer) => {
        const status = answer.statusCode ?? 502;
        if (fault === "lose-answer") return cut();
        if (fault) return void text(answer).then((body) => response.writeHead(status).end(fault.rewrite(body)), cut);
        response.writeHead(status, answer.headers).flushHeaders();
        pipeline(answer, response).catch(() => answer.destroy());
      });
      incoming.pipe(outgoing.on("error", cut));
    }
  }
}
