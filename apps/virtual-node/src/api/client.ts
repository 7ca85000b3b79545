import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { Agent, type RequestOptions, request } from "node:https";
import { text } from "node:stream/consumers";
import { createSecureContext } from "node:tls";
import { parseJson } from "@podferry/system/json";
import { ApiError } from "./api-error.ts";
import type { Connection } from "./connection.ts";

const CREDENTIALS_MAX_AGE_MS = 60_000;
const REQUEST_TIMEOUT_MS = 30_000;
const PATCH_TYPES = {
  json: "application/json-patch+json",
  merge: "application/merge-patch+json",
  strategic: "application/strategic-merge-patch+json",
};

interface Call {
  readonly method: string;
  readonly path: string;
  readonly body?: unknown;
  readonly contentType?: string;
  /** How long the server may stay silent. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

async function refusal(response: IncomingMessage): Promise<ApiError> {
  const body = await text(response);
  // A proxy's answer is not a Status.
  const status = parseJson(body) as { message?: string } | undefined;
  const message = status?.message ?? `HTTP ${response.statusCode}: ${body.trim().slice(0, 200)}`;
  const retryAfterSeconds = Math.min(Number(response.headers["retry-after"]) || 0, 60);
  return new ApiError(response.statusCode ?? 0, message, retryAfterSeconds * 1000);
}

/**
 * Plain JSON over kept-alive connections. The library's typed calls drop fields that they do not know, and open a
 * TLS connection for each call.
 */
export class ApiClient {
  /** Our end of the latest connection. */
  localAddress: string | undefined;
  private readonly agent = new Agent({ keepAlive: true, timeout: 60_000 });
  private cached: { readonly options: Promise<RequestOptions>; readonly atMs: number } | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly onAnswer: (method: string, status: number) => void = () => {},
  ) {}

  get server(): URL {
    return this.connection.server;
  }

  get<T>(path: string, signal?: AbortSignal): Promise<T> {
    return this.json({ method: "GET", path, signal });
  }

  post<T>(path: string, body: unknown): Promise<T> {
    return this.json({ method: "POST", path, body });
  }

  put<T>(path: string, body: unknown): Promise<T> {
    return this.json({ method: "PUT", path, body });
  }

  patch<T>(path: string, type: keyof typeof PATCH_TYPES, body: unknown): Promise<T> {
    return this.json({ method: "PATCH", path, body, contentType: PATCH_TYPES[type] });
  }

  delete(path: string, body: unknown): Promise<unknown> {
    return this.json({ method: "DELETE", path, body });
  }

  stream(path: string, timeoutMs: number, signal: AbortSignal): Promise<IncomingMessage> {
    return this.send({ method: "GET", path, timeoutMs, signal });
  }

  close(): void {
    this.agent.destroy();
  }

  private async json<T>(call: Call): Promise<T> {
    return JSON.parse(await text(await this.send(call))) as T;
  }

  private async send(call: Call): Promise<IncomingMessage> {
    const options = await this.options();
    const { method, signal, contentType = "application/json", timeoutMs = REQUEST_TIMEOUT_MS } = call;
    const body = call.body === undefined ? undefined : Buffer.from(JSON.stringify(call.body));
    const headers = {
      ...(options.headers as OutgoingHttpHeaders),
      accept: "application/json",
      "user-agent": "podferry",
      ...(body && { "content-type": contentType, "content-length": body.length }),
    };
    const path = this.server.pathname.replace(/\/$/, "") + call.path;
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const outgoing = request(this.server, { ...options, method, path, headers, signal }, resolve);
      outgoing.setTimeout(timeoutMs, () => outgoing.destroy(new Error("the API server did not answer in time")));
      outgoing.on("error", reject).end(body);
    }).catch((error: unknown) => {
      if (!signal?.aborted) this.onAnswer(method, 0);
      throw error;
    });
    const status = response.statusCode ?? 0;
    this.onAnswer(method, status);
    this.localAddress = response.socket.localAddress;
    if (status === 401) this.cached = undefined;
    if (status >= 300) throw await refusal(response);
    return response;
  }

  private options(): Promise<RequestOptions> {
    if (this.cached === undefined || Date.now() - this.cached.atMs > CREDENTIALS_MAX_AGE_MS) {
      const options = this.connection.credentials().then((credentials) => ({
        ...credentials,
        secureContext: createSecureContext(credentials),
        // The library's own agent is needed only to pass a proxy.
        agent: credentials.agent?.constructor === Agent ? this.agent : credentials.agent,
      }));
      this.cached = { options, atMs: Date.now() };
      options.catch(() => {
        this.cached = undefined;
      });
    }
    return this.cached.options;
  }
}
