import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { HttpError } from "@podferry/provider-kit/http-error";
import { type WebSocket, WebSocketServer } from "ws";
import { MAX_WEBSOCKET_MESSAGE_BYTES, PING_INTERVAL_MS } from "./limits.ts";

export interface Upgrade {
  readonly request: IncomingMessage;
  readonly socket: Duplex;
  readonly head: Buffer;
}

export interface Negotiated {
  readonly transport: "spdy" | "websocket";
  /** Empty for a WebSocket client that names none. */
  readonly protocol: string;
}

export type Protocols = Readonly<Record<Negotiated["transport"], readonly string[]>>;

/** The client's first choice among `supported`. */
export function negotiate({ headers, method }: IncomingMessage, supported: Protocols): Negotiated {
  const upgrade = headers.upgrade?.toLowerCase();
  const transport = upgrade === "websocket" ? upgrade : upgrade === "spdy/3.1" ? "spdy" : undefined;
  if (!transport) throw new HttpError(400, "unable to upgrade: ask for SPDY/3.1 or websocket");
  if (transport === "websocket" && (method !== "GET" || !headers["sec-websocket-key"])) {
    throw new HttpError(400, "unable to upgrade: a WebSocket handshake is a GET with a Sec-WebSocket-Key");
  }
  const header = transport === "spdy" ? "x-stream-protocol-version" : "sec-websocket-protocol";
  const offered = String(headers[header] ?? "")
    .split(",")
    .map((name) => name.trim());
  const protocol = offered.find((name) => supported[transport].includes(name));
  if (protocol !== undefined) return { transport, protocol };
  const accepted = supported[transport].filter(Boolean).join(", ");
  throw new HttpError(403, `unable to upgrade: unable to negotiate protocol: ${header} must be one of ${accepted}`);
}

export function refuse(socket: Duplex, status: number, message: string): void {
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    "Content-Type: text/plain; charset=utf-8",
    "X-Content-Type-Options: nosniff",
    `Content-Length: ${Buffer.byteLength(message)}`,
    "Connection: close",
  ];
  socket.resume().end(`${head.join("\r\n")}\r\n\r\n${message}`, () => socket.destroy());
}

export function acceptSpdy({ socket, head }: Upgrade, protocol: string): Duplex {
  const lines = ["Connection: Upgrade", "Upgrade: SPDY/3.1", `X-Stream-Protocol-Version: ${protocol}`];
  socket.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("\r\n")}\r\n\r\n`);
  if (head.length > 0) socket.unshift(head);
  return socket;
}

/** Nothing, if the handshake was malformed (which has then been answered) or the client has gone. */
export function acceptWebSocket({ request, socket, head }: Upgrade, protocol: string): WebSocket | undefined {
  const server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_WEBSOCKET_MESSAGE_BYTES,
  });
  // ws would refuse the "/" in one of Kubernetes' protocol names, so it sees none of them.
  delete request.headers["sec-websocket-protocol"];
  if (protocol !== "") server.on("headers", (lines) => lines.push(`Sec-WebSocket-Protocol: ${protocol}`));
  let accepted: WebSocket | undefined;
  // Without `verifyClient`, this calls back before it returns.
  server.handleUpgrade(request, socket, head, (webSocket) => {
    const pings = setInterval(() => webSocket.ping(), PING_INTERVAL_MS);
    accepted = webSocket.on("error", () => {}).on("close", () => clearInterval(pings));
  });
  return accepted;
}
