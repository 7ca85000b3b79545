import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

export interface Call {
  readonly method?: string;
  readonly body?: unknown;
  readonly contentType?: string;
  readonly signal?: AbortSignal;
}

/** The lab's API server, as its administrator. A kubectl for each call would cost more than the pods do. */
export class ApiClient {
  private readonly server: string;
  private readonly agent: Agent;

  constructor(readonly lab: (name: string) => string) {
    const read = (file: string): string => readFileSync(join(lab("LAB_CLUSTER_DIR"), file), "utf8");
    this.server = /https:\/\/[\d.:]+/.exec(read("admin.kubeconfig"))?.[0] ?? "";
    this.agent = new Agent({ keepAlive: true, ca: read("ca.crt"), cert: read("admin.crt"), key: read("admin.key") });
  }

  /** A refusal rejects with the API server's message and `statusCode`. */
  async open(
    path: string,
    { method, body, contentType = "application/json", signal }: Call = {},
  ): Promise<IncomingMessage> {
    const payload = body === undefined ? "" : JSON.stringify(body);
    const headers = { "content-type": contentType, "content-length": Buffer.byteLength(payload) };
    const sent = request(`${this.server}/api/v1${path}`, { method, headers, signal, agent: this.agent }).end(payload);
    const [response] = (await once(sent, "response")) as [IncomingMessage];
    // From here on the response reports a failure or an abort.
    sent.on("error", () => undefined);
    const { statusCode = 0 } = response;
    if (statusCode < 300) return response;
    throw Object.assign(new Error(JSON.parse(await text(response)).message), { statusCode });
  }

  async call<Result>(path: string, call?: Call): Promise<Result> {
    return JSON.parse(await text(await this.open(path, call)));
  }

  /** Resolves once the watch is open. It lasts until it is aborted. */
  async watch<Item>(path: string, signal: AbortSignal, onItem: (item: Item) => void): Promise<void> {
    // From any version: a watch for the very latest one times out while its kind is idle.
    const input = await this.open(`${path}?watch=1&resourceVersion=0`, { signal });
    createInterface({ input })
      .on("line", (line) => onItem(JSON.parse(line).object))
      .on("error", () => undefined);
  }

  close(): void {
    this.agent.destroy();
  }
}
