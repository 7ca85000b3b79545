import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { connect } from "node:net";
import { type BackendContext, messageOf } from "@podferry/core";
import { parseJson } from "@podferry/system/json";
import { WebSocket } from "ws";
import type { z } from "zod";
import type { InterlinkConfig } from "../config.ts";
import { describeFault } from "../protocol/go-json.ts";
import { MAX_TUNNEL_MESSAGE_BYTES } from "../protocol/tunnel.ts";
import { readTlsOptions, type TokenSource, tokenFromFile } from "./credentials.ts";
import { OAuth2Tokens } from "./oauth2.ts";
import { readText, refusal } from "./reply.ts";
import { replyStatusOf, SiteError } from "./site-error.ts";

export interface SiteRequest {
  readonly method: "GET" | "POST" | "DELETE";
  readonly path: string;
  readonly body?: unknown;
  readonly signal?: AbortSignal;
  readonly timeoutSeconds?: number;
  /** Must not reach the site twice. It gets a new connection, since a reused one can fail without telling when. */
  readonly once?: true;
}

/** Authenticated HTTP to one site. `fetch` would do, but it refuses a GET with a body. */
export class SiteClient {
  readonly #url: URL;
  readonly #socketPath: string | undefined;
  readonly #transport: typeof http | typeof https;
  readonly #agent: http.Agent;
  readonly #tokens: TokenSource | undefined;
  readonly #inFlight = new Set<{ destroy(): void }>();
  #closed = false;

  constructor(
    private readonly config: InterlinkConfig,
    private readonly context: Pick<BackendContext, "resolvePath" | "log">,
  ) {
    const socket = /^unix:\/\/(.+)/s.exec(config.url)?.[1];
    this.#socketPath = socket && context.resolvePath(socket);
    this.#url = new URL(socket ? "http://localhost" : config.url);
    this.#transport = this.#url.protocol === "https:" ? https : http;
    this.#agent = new this.#transport.Agent({ keepAlive: true, maxFreeSockets: 16 });
    if (config.tokenFile) this.#tokens = tokenFromFile(config.tokenFile, context);
    if (config.oauth2) this.#tokens = new OAuth2Tokens(config.oauth2, context);
  }

  /** Resolves with the body of a 200 as soon as its headers are in. The time-out covers no more than that. */
  stream(request: SiteRequest): Promise<http.IncomingMessage> {
    return this.#authenticated((options) => this.#send(request, options));
  }

  async text(request: SiteRequest): Promise<string> {
    const response = await this.stream(request);
    return readText(response, this.#timeoutMs(request)).catch((error: unknown) => {
      throw new SiteError(`${this.#name(request.path)}: ${messageOf(error)}`, "unanswered");
    });
  }

  async json<Value>(request: SiteRequest, schema: z.ZodType<Value>): Promise<Value> {
    const body = await this.text(request);
    const result = schema.safeParse(parseJson(body));
    if (result.success) return result.data;
    const problem = `${this.#name(request.path)} gave an unusable reply (${describeFault(result.error)})`;
    throw new SiteError(problem, { status: 200, body });
  }

  webSocket(path: string): Promise<WebSocket> {
    return this.#authenticated(async (options) => {
      const socketPath = this.#socketPath;
      const socket = new WebSocket(this.#resolve(path), {
        ...(options as WebSocket.ClientOptions),
        ...(socketPath && { createConnection: () => connect(socketPath) }),
        handshakeTimeout: this.config.requestTimeoutSeconds * 1000,
        maxPayload: MAX_TUNNEL_MESSAGE_BYTES,
        perMessageDeflate: false,
      });
      this.#track({ destroy: () => socket.terminate() }, socket);
      await new Promise((resolve, reject) => {
        socket.once("open", resolve);
        socket.on("error", (error) => reject(new SiteError(`${this.#name(path)}: ${error.message}`, "unsent")));
        socket.once("unexpected-response", (_request, response) => {
          void refusal(this.#name(path), response)
            .then(reject)
            .then(() => socket.terminate());
        });
      });
      return socket;
    });
  }

  close(): void {
    this.#closed = true;
    for (const each of this.#inFlight) each.destroy();
    this.#agent.destroy();
  }

  /** A refused token never reached the site itself, so even a create may be tried again with a new one. */
  async #authenticated<Result>(attempt: (options: https.RequestOptions) => Promise<Result>): Promise<Result> {
    const first = await this.#credentials();
    try {
      return await attempt(first.options);
    } catch (error) {
      if (first.token === undefined || ![401, 403].includes(replyStatusOf(error) ?? 0)) throw error;
      this.#tokens?.reject?.(first.token);
      const second = await this.#credentials();
      if (second.token === first.token) throw error;
      return attempt(second.options);
    }
  }

  async #credentials(): Promise<{ readonly token?: string; readonly options: https.RequestOptions }> {
    try {
      const [token, tls] = await Promise.all([this.#tokens?.get(), readTlsOptions(this.config, this.context)]);
      if (this.#closed) throw new Error("the backend is closed");
      // Asking for JSON makes oauth2-proxy answer 401 in place of a login page.
      const headers = { accept: "application/json", ...(token && { authorization: `Bearer ${token}` }) };
      return { token, options: { ...tls, headers } };
    } catch (error) {
      throw new SiteError(messageOf(error), "unsent");
    }
  }

  async #send(request: SiteRequest, options: https.RequestOptions): Promise<http.IncomingMessage> {
    const body = Buffer.from(request.body === undefined ? "" : JSON.stringify(request.body));
    let outgoing: http.ClientRequest | undefined;
    let connected = false;
    const timer = setTimeout(() => outgoing?.destroy(new Error("no answer in time")), this.#timeoutMs(request));
    let response: http.IncomingMessage;
    try {
      outgoing = this.#transport.request(this.#resolve(request.path), {
        ...options,
        method: request.method,
        socketPath: this.#socketPath,
        agent: request.once ? false : this.#agent,
        signal: request.signal,
        headers: { ...options.headers, "content-type": "application/json", "content-length": body.length },
      });
      this.#track(outgoing, outgoing);
      outgoing
        .on("error", () => {})
        .once("socket", (socket) => {
          connected = outgoing?.reusedSocket === true;
          if (connected) return;
          socket.once(this.#transport === https ? "secureConnect" : "connect", () => {
            connected = true;
          });
        });
      [response] = await once(outgoing.end(body), "response");
    } catch (error) {
      const code = (error as NodeJS.ErrnoException).code;
      const wasStale = outgoing?.reusedSocket && (code === "ECONNRESET" || code === "EPIPE") && !this.#closed;
      if (wasStale) return this.#send(request, options);
      throw new SiteError(
        `${this.#name(request.path)}: ${messageOf(error) || code}`,
        connected ? "unanswered" : "unsent",
      );
    } finally {
      clearTimeout(timer);
    }
    if (response.statusCode === 200) return response;
    throw await refusal(this.#name(request.path), response);
  }

  #track(call: { destroy(): void }, closing: NodeJS.EventEmitter): void {
    this.#inFlight.add(call);
    closing.once("close", () => this.#inFlight.delete(call));
  }

  #resolve(path: string): string {
    return this.#url.href.replace(/\/+$/, "") + path;
  }

  #name(path: string): string {
    return `${this.config.url.replace(/\/+$/, "")}${this.#socketPath ? " " : ""}${path.split("?")[0]}`;
  }

  #timeoutMs(request: SiteRequest): number {
    return (request.timeoutSeconds ?? this.config.requestTimeoutSeconds) * 1000;
  }
}
