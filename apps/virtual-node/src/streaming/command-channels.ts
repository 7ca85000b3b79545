import type { Channel } from "./channel.ts";
import type { CommandQuery } from "./command-query.ts";
import { protocolVersion } from "./command-status.ts";
import { acceptSpdy, acceptWebSocket, type Negotiated, type Protocols, type Upgrade } from "./handshake.ts";
import { LINGER_MS, STREAM_CREATION_MS } from "./limits.ts";
import { SpdyConnection } from "./spdy/connection.ts";
import { WebSocketChannels } from "./websocket-channels.ts";

const VERSIONS = ["v5.", "v4.", "v3.", "v2.", ""].map((version) => `${version}channel.k8s.io`);

export const COMMAND_PROTOCOLS: Protocols = {
  spdy: VERSIONS,
  websocket: [...VERSIONS, "v4.base64.channel.k8s.io", "base64.channel.k8s.io", ""],
};

/** In the order of their WebSocket channel numbers. */
const NAMES = ["stdin", "stdout", "stderr", "error", "resize"] as const;
type Name = (typeof NAMES)[number];

export interface CommandChannels extends Partial<Record<Name, Channel>> {
  /** Everything has been sent. */
  finish(): void;
}

function expectedNames(query: CommandQuery, resizes: boolean): Name[] {
  const wanted = { ...query, error: true, resize: query.tty && resizes };
  return NAMES.filter((name) => wanted[name]);
}

function overWebSocket(upgrade: Upgrade, protocol: string, query: CommandQuery): CommandChannels | undefined {
  const webSocket = acceptWebSocket(upgrade, protocol);
  if (!webSocket) return undefined;
  const channels = new WebSocketChannels(webSocket, protocol);
  const opened = expectedNames(query, true).map((name) => [name, channels.open(NAMES.indexOf(name))]);
  // Clients take this empty message as the sign that the connection is up.
  channels.send(NAMES.indexOf(query.stdout ? "stdout" : query.stderr ? "stderr" : "error"), Buffer.alloc(0));
  return { ...Object.fromEntries(opened), finish: () => channels.close() };
}

function overSpdy(upgrade: Upgrade, protocol: string, query: CommandQuery): Promise<CommandChannels | undefined> {
  const socket = acceptSpdy(upgrade, protocol);
  const expected = expectedNames(query, protocolVersion(protocol) >= 3);
  const opened: Partial<Record<Name, Channel>> = {};
  let timer = setTimeout(() => socket.destroy(), STREAM_CREATION_MS);
  const finish = (): void => {
    for (const channel of Object.values(opened)) channel.resume().end();
    if (!socket.destroyed) timer = setTimeout(() => socket.destroy(), LINGER_MS);
  };
  return new Promise((resolve, reject) => {
    const connection = new SpdyConnection(socket, (headers, channel) => {
      const name = expected.find((candidate) => candidate === headers.get("streamtype"));
      if (name === undefined || opened[name]) return false;
      opened[name] = channel;
      if (name !== "stdin" && name !== "resize") channel.resume();
      if (Object.keys(opened).length === expected.length) {
        clearTimeout(timer);
        resolve({ ...opened, finish });
      }
      return true;
    });
    void connection
      .serve()
      .then(() => resolve(undefined), reject)
      .finally(() => clearTimeout(timer));
  });
}

/** Upgrades, and waits for the streams that the query announces. Nothing, if the client has gone. */
export async function openCommandChannels(
  upgrade: Upgrade,
  { transport, protocol }: Negotiated,
  query: CommandQuery,
): Promise<CommandChannels | undefined> {
  return transport === "spdy" ? overSpdy(upgrade, protocol, query) : overWebSocket(upgrade, protocol, query);
}
