import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer, type Server } from "node:https";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { type Logger, messageOf, ProviderError, SetupError } from "@podferry/core";
import { HttpError, statusOf } from "@podferry/provider-kit/http-error";
import { type HostPort, joinHostPort } from "@podferry/system/host-port";
import { refuse } from "../streaming/handshake.ts";
import type { ServingTls } from "../tls/serving-tls.ts";
import type { KubeletApi } from "./kubelet-api.ts";
import { accessTo, type Route, routeOf } from "./routes.ts";
import type { WebhookAuth } from "./webhook-auth.ts";

/** Longer than the API server keeps an idle connection, so that it never sends on one that we are closing. */
const KEEP_ALIVE_MS = 120_000;
/** A command and its arguments travel in the address of an exec. */
const MAX_HEADER_BYTES = 2 ** 20;
const ERROR_HEADERS = { "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff" };

interface ListenerOptions {
  readonly address: HostPort;
  readonly tls: ServingTls;
  readonly auth: WebhookAuth;
  readonly kubeletApi: KubeletApi;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

/** The API server passes on the text of a 400, but replaces that of most other answers with a phrase of its own. */
function kubeletStatusOf(error: unknown): number {
  if (error instanceof ProviderError) return error.kind === "unavailable" ? 500 : 400;
  return statusOf(error);
}

function serve(server: Server, { auth, kubeletApi, log }: ListenerOptions): void {
  const admit = async (request: IncomingMessage): Promise<{ route: Route; query: URLSearchParams }> => {
    const caller = await auth.authenticate(request);
    const [, path = "", query = ""] = /^([^?]*)\??(.*)$/s.exec(request.url ?? "") ?? [];
    const route = routeOf(path);
    const access = accessTo(route);
    await auth.authorize(caller, access);
    if (request.method !== "GET" && !(request.method === "POST" && access.verb === "create")) {
      throw new HttpError(405, "Method Not Allowed");
    }
    return { route, query: new URLSearchParams(query) };
  };
  const note = (request: IncomingMessage, error: unknown): number => {
    const status = kubeletStatusOf(error);
    // The query may hold a command line, which is the pod owner's secret.
    const fields = { path: request.url?.split("?")[0]?.slice(0, 512), status, error: messageOf(error) };
    log[status >= 500 ? "warn" : "debug"](fields, "a kubelet API request failed");
    return status;
  };

  server.on("request", (request: IncomingMessage, response: ServerResponse) => {
    admit(request)
      .then(({ route, query }) => kubeletApi.respond(route, query, response))
      .catch((error: unknown) => {
        if (response.headersSent) response.destroy();
        else response.writeHead(note(request, error), ERROR_HEADERS).end(messageOf(error));
      });
  });
  server.on("upgrade", (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    socket.on("error", () => socket.destroy());
    admit(request)
      .then(({ route }) => (socket.destroyed ? undefined : kubeletApi.upgrade(route, request, socket, head)))
      .catch((error: unknown) => refuse(socket, note(request, error), messageOf(error)));
  });
}

/** Serves the kubelet API until aborted, and returns its port. */
export async function listen(options: ListenerOptions): Promise<number> {
  const { address, tls, signal } = options;
  const server = createServer({
    ...tls.current,
    // A caller without a good certificate may still bring a token.
    requestCert: true,
    rejectUnauthorized: false,
    keepAliveTimeout: KEEP_ALIVE_MS,
    maxHeaderSize: MAX_HEADER_BYTES,
  });
  tls.onChange = () => server.setSecureContext(tls.current);
  serve(server, options);
  const sockets = new Set<Duplex>();
  server.on("connection", (socket: Duplex) => {
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket));
  });
  signal.addEventListener("abort", () => {
    for (const socket of sockets) socket.destroy();
  });
  try {
    await once(server.listen({ ...address, signal }), "listening");
  } catch (error) {
    const problem = `cannot listen on ${joinHostPort(address)}: ${messageOf(error)}`;
    throw new SetupError(problem, "set node.listen to a free port on an address of this machine");
  }
  return (server.address() as AddressInfo).port;
}
