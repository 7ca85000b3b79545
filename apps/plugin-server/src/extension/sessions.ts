import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import type { Provider } from "@podferry/core";
import { EXTENSION_ROOT, MAX_TUNNEL_MESSAGE_BYTES, type SessionControl, Tunnel } from "@podferry/interlink/protocol";
import { HttpError, statusOf } from "@podferry/provider-kit/http-error";
import { serveConnection } from "@podferry/transport/connection";
import { relaySession } from "@podferry/transport/session-wire";
import { WebSocketServer } from "ws";
import type { Authenticate } from "../auth/authenticate.ts";
import { failureOf } from "../http/failure.ts";
import type { OpenStreams } from "../http/open-streams.ts";

export const SESSION_PATH = `${EXTENSION_ROOT}/session`;

const FIRST_MESSAGE_TIMEOUT_MS = 30_000;

async function open(provider: Provider, tunnel: Tunnel, request: SessionControl): Promise<void> {
  if (request.type === "connect") {
    const connection = await provider.connect(request.uid, request.port);
    tunnel.send({ type: "opened" });
    return serveConnection(connection, tunnel.connection());
  }
  if (request.type !== "exec" && request.type !== "attach") {
    throw new HttpError(400, "type: the first message must be exec, attach or connect");
  }
  const { uid, container, stdin, tty } = request;
  const session = await (request.type === "exec"
    ? provider.exec({ uid, container }, request.command, { stdin, tty })
    : provider.attach({ uid, container }, { stdin, tty }));
  tunnel.send({ type: "opened" });
  relaySession(session, tunnel);
}

function serve(provider: Provider, tunnel: Tunnel): void {
  const timeout = setTimeout(() => tunnel.close(), FIRST_MESSAGE_TIMEOUT_MS).unref();
  tunnel.onFirstMessage = (request) => {
    clearTimeout(timeout);
    open(provider, tunnel, request).catch((error: unknown) => {
      tunnel.send({ type: "failed", ...failureOf(error) });
      tunnel.close();
    });
  };
}

type UpgradeListener = (request: IncomingMessage, socket: Duplex, head: Buffer) => Promise<void>;

export function sessionUpgrader(provider: Provider, authenticate: Authenticate, streams: OpenStreams): UpgradeListener {
  const webSockets = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MAX_TUNNEL_MESSAGE_BYTES,
  });
  return async (request, socket, head) => {
    socket.on("error", () => socket.destroy());
    try {
      await authenticate(request);
      if (request.url !== SESSION_PATH) throw new HttpError(400, `Upgrade: only ${SESSION_PATH} takes one`);
      streams.admit(socket);
      webSockets.handleUpgrade(request, socket, head, (webSocket) => serve(provider, new Tunnel(webSocket)));
    } catch (error) {
      const status = statusOf(error);
      const body = JSON.stringify(failureOf(error));
      const headers = `Connection: close\r\nContent-Type: application/json\r\nContent-Length: ${Buffer.byteLength(body)}`;
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${body}`, () => socket.destroy());
    }
  };
}
