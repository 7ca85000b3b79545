import type { Duplex } from "node:stream";
import { HttpError } from "@podferry/provider-kit/http-error";
import { createWebSocketStream } from "ws";
import type { Channel } from "./channel.ts";
import { type ChannelPair, type Dial, forwardConnection, parsePort } from "./forwarded-connection.ts";
import { acceptSpdy, acceptWebSocket, negotiate, type Protocols, type Upgrade } from "./handshake.ts";
import { STREAM_CREATION_MS } from "./limits.ts";
import { SpdyConnection } from "./spdy/connection.ts";
import { WebSocketChannels } from "./websocket-channels.ts";

const SPDY_IN_WEBSOCKET = "SPDY/3.1+portforward.k8s.io";

const PROTOCOLS: Protocols = {
  spdy: ["portforward.k8s.io"],
  websocket: [SPDY_IN_WEBSOCKET, "v4.channel.k8s.io", "v4.base64.channel.k8s.io", ""],
};

/** Each takes two channels, whose numbers must fit a byte, and a digit in the base64 protocol. */
const MAX_WEBSOCKET_PORTS = 40;

/** The client opens an error stream and a data stream for each connection, with one request id. */
function serveSpdy(socket: Duplex, dial: Dial): Promise<void> {
  const halves = new Map<
    string,
    { readonly type: string; readonly channel: Channel; readonly timer: NodeJS.Timeout }
  >();
  return new SpdyConnection(socket, (headers, channel) => {
    const port = parsePort(headers.get("port"));
    const type = headers.get("streamtype");
    if (port === undefined || (type !== "data" && type !== "error")) return false;
    const key = `${port} ${headers.get("requestid") ?? ""}`;
    const other = halves.get(key);
    if (other?.type === type) return false;
    if (other) {
      halves.delete(key);
      clearTimeout(other.timer);
      const pair = type === "data" ? { data: channel, error: other.channel } : { data: other.channel, error: channel };
      queueMicrotask(() => void forwardConnection(dial, port, pair));
      return true;
    }
    const timer = setTimeout(() => channel.destroy(), STREAM_CREATION_MS);
    halves.set(key, { type, channel, timer });
    channel.on("close", () => {
      clearTimeout(timer);
      if (halves.get(key)?.channel === channel) halves.delete(key);
    });
    return true;
  }).serve();
}

function requestedPorts(parameters: URLSearchParams): number[] {
  const listed = parameters.getAll("port").flatMap((list) => list.split(","));
  if (listed.length === 0 || listed.length > MAX_WEBSOCKET_PORTS) {
    throw new HttpError(400, `query parameter "port" must list 1 to ${MAX_WEBSOCKET_PORTS} ports`);
  }
  return listed.map((text) => {
    const port = parsePort(text);
    if (port === undefined) throw new HttpError(400, `port ${JSON.stringify(text)} is not between 1 and 65535`);
    return port;
  });
}

/** One connection to each port of the query. Both of its channels begin with the port's number. */
async function serveChannels(channels: WebSocketChannels, ports: readonly number[], dial: Dial): Promise<void> {
  const connections = ports.map((port, index) => {
    const pair: ChannelPair = { data: channels.open(2 * index), error: channels.open(2 * index + 1) };
    for (const channel of [pair.data, pair.error]) channel.write(Buffer.of(port & 0xff, port >> 8));
    return forwardConnection(dial, port, pair);
  });
  await Promise.all(connections);
  channels.close();
}

export async function servePortForward(upgrade: Upgrade, parameters: URLSearchParams, dial: Dial): Promise<void> {
  const { transport, protocol } = negotiate(upgrade.request, PROTOCOLS);
  if (transport === "spdy") return serveSpdy(acceptSpdy(upgrade, protocol), dial);
  const ports = protocol === SPDY_IN_WEBSOCKET ? undefined : requestedPorts(parameters);
  const webSocket = acceptWebSocket(upgrade, protocol);
  if (!webSocket) return;
  await (ports
    ? serveChannels(new WebSocketChannels(webSocket, protocol), ports, dial)
    : serveSpdy(createWebSocketStream(webSocket), dial));
}
