/** A link under TLS with a pre-shared key. It crosses SSH, the daemon and the cluster's network unread. */
import { once } from "node:events";
import type { Duplex } from "node:stream";
import { connect, createServer, type TLSSocket } from "node:tls";
import { batchWrites } from "@podferry/system/streams";
import { Link, type Operations } from "@podferry/transport/link";
import { onSilence } from "@podferry/transport/silence";

export const MAX_STREAMS = 1024;
const LIMITS = { streams: MAX_STREAMS, windowBytes: 64 * 1024, maxWindowBytes: 4 * 2 ** 20, growthBytes: 64 * 2 ** 20 };
const TLS = { minVersion: "TLSv1.3", ciphers: "TLS_AES_128_GCM_SHA256" } as const;
const HANDSHAKE_MS = 10_000;
const PING_MS = 10_000;
const MISSED_PINGS = 3;

interface Pinged {
  ping(request: null): void;
}

export interface SecureLink<Api, Served> {
  readonly link: Link<Api, Served>;
  /** With the cause. */
  readonly closed: Promise<Error>;
  close(): void;
}

function linkOn<Api, Served>(
  socket: TLSSocket,
  raw: Duplex,
  served: Operations<Served>,
  role: "client" | "server",
): SecureLink<Api, Served> {
  const link = new Link<Api & Pinged, Served>(socket, batchWrites(socket), { ...served, ping: () => {} }, role, LIMITS);
  const pinging = setInterval(() => link.call("ping", null as never).catch(() => {}), PING_MS).unref();
  onSilence(socket, PING_MS, MISSED_PINGS, () => socket.destroy());
  socket.once("end", () => socket.destroy());
  const closed = new Promise<Error>((resolve) =>
    socket.once("close", () => {
      const cause = Object.assign(new Error("the link to the cluster's network was cut"), { code: "ECONNRESET" });
      clearInterval(pinging);
      raw.destroy();
      link.fail(cause);
      resolve(cause);
    }),
  );
  return { link: link as Link<Api, Served>, closed, close: () => socket.destroy() };
}

export async function connectLink<Api, Served>(
  raw: Duplex,
  identity: string,
  key: string,
  served: Operations<Served>,
): Promise<SecureLink<Api, Served>> {
  const socket = connect({
    ...TLS,
    socket: raw,
    pskCallback: () => ({ identity, psk: Buffer.from(key) }),
    // It is asked only of a server that shows a certificate in place of the key.
    checkServerIdentity: () => new Error("the other end does not have the key"),
  }).on("error", () => {});
  await once(socket, "secureConnect", { signal: AbortSignal.timeout(HANDSHAKE_MS) }).catch((error) => {
    raw.destroy();
    throw error;
  });
  return linkOn(socket, raw, served, "client");
}

/** `keyOf` and `servedTo` get the identity that the caller claims, and the second only once that is proven. */
export function acceptLink<Api, Served>(
  raw: Duplex,
  keyOf: (identity: string) => string,
  servedTo: (identity: string) => Operations<Served>,
): Promise<SecureLink<Api, Served> & { readonly identity: string }> {
  return new Promise((resolve, reject) => {
    let identity = "";
    const pskCallback = (_: TLSSocket, claimed: string): Buffer => {
      identity = claimed;
      return Buffer.from(keyOf(claimed));
    };
    createServer({ ...TLS, pskCallback, handshakeTimeout: HANDSHAKE_MS })
      .on("secureConnection", (socket) => resolve({ ...linkOn(socket, raw, servedTo(identity), "server"), identity }))
      .on("tlsClientError", (error) => {
        raw.destroy();
        reject(error);
      })
      .emit("connection", raw);
  });
}
