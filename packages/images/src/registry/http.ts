import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { join } from "node:path";
import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";

const SILENCE_MS = 120_000;
const MAX_REDIRECTS = 10;
const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
];

export interface Request {
  readonly method: "GET" | "HEAD";
  readonly headers: Readonly<Record<string, string>>;
  /** Hosts whose certificate is not checked, and which may be spoken to without one. */
  readonly isInsecure: (url: URL) => boolean;
  readonly signal: AbortSignal;
}

export function isLoopback({ hostname }: URL): boolean {
  return hostname === "localhost" || hostname === "[::1]" || /^127(\.\d+){3}$/.test(hostname);
}

let trusted: SecureContext | undefined;

/** A site's registry is often signed by the site's own authority, which only the system knows. */
function trustedAuthorities(): SecureContext {
  const { SSL_CERT_FILE, SSL_CERT_DIR = "", NODE_EXTRA_CA_CERTS } = process.env;
  const inDirectories = SSL_CERT_DIR.split(":")
    .filter(existsSync)
    .flatMap((dir) => readdirSync(dir).map((name) => join(dir, name)));
  const files = [SSL_CERT_FILE ?? SYSTEM_BUNDLES.find(existsSync), NODE_EXTRA_CA_CERTS, ...inDirectories];
  const read = (path: string | undefined): string[] =>
    path && statSync(path, { throwIfNoEntry: false })?.isFile() ? [readFileSync(path, "utf8")] : [];
  return createSecureContext({ ca: [...rootCertificates, ...files.flatMap(read)] });
}

function sendOnce(url: URL, { method, headers, isInsecure, signal }: Request): Promise<IncomingMessage> {
  const proxy = isLoopback(url) ? "" : getProxyForUrl(url.href);
  const isSecure = url.protocol === "https:";
  const agent = proxy ? new (isSecure ? HttpsProxyAgent : HttpProxyAgent)(proxy) : undefined;
  const verifies = isSecure && !isInsecure(url);
  if (verifies) trusted ??= trustedAuthorities();
  const tls = verifies ? { secureContext: trusted } : { rejectUnauthorized: false };
  const options = { method, headers: { "user-agent": "podferry", ...headers }, agent, signal, timeout: SILENCE_MS };
  return new Promise((resolve, reject) => {
    const request = (isSecure ? httpsRequest : httpRequest)(url, { ...options, ...tls }, resolve);
    request.on("timeout", () => request.destroy(new Error(`${url.host} was silent for ${SILENCE_MS / 1000} s`)));
    request.on("error", reject).end();
  });
}

/** Follows redirects. Credentials go only to the origin that was asked. */
export async function send(first: URL, request: Request): Promise<IncomingMessage> {
  const { authorization: _, ...anonymous } = request.headers;
  for (let url = first, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await sendOnce(url, url.origin === first.origin ? request : { ...request, headers: anonymous });
    const { location } = response.headers;
    if (!location || ![301, 302, 303, 307, 308].includes(response.statusCode ?? 0)) return response;
    response.destroy();
    const next = new URL(location, url);
    if (next.protocol !== "https:" && !request.isInsecure(first) && !request.isInsecure(next))
      throw new Error(`${first.host} redirects to ${next.host} without TLS`);
    url = next;
  }
  throw new Error(`${first.host} redirects more than ${MAX_REDIRECTS} times`);
}
