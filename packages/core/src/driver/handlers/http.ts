import { type IncomingMessage, request } from "node:http";
import { isIP } from "node:net";
import { connect as connectTls } from "node:tls";
import type { Probe } from "../../contracts/index.ts";
import { dial, type HandlerTarget, MAX_OUTPUT_BYTES, resolvePort } from "./target.ts";

export type HttpGet = NonNullable<Probe["httpGet"]>;

interface HttpReply {
  readonly status: number;
  readonly body: string;
}

interface HttpCall {
  readonly url: URL;
  readonly headers: ReadonlyMap<string, readonly string[]>;
}

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export function httpCallOf(target: HandlerTarget, get: HttpGet, userAgent: string): HttpCall {
  const host = get.host || target.podIp;
  const origin = `${get.scheme === "HTTPS" ? "https" : "http"}://${host.includes(":") ? `[${host}]` : host}:${resolvePort(target, get.port)}`;
  const own = new Map<string, string[]>();
  for (const { name, value } of get.httpHeaders ?? [])
    own.set(name.toLowerCase(), [...(own.get(name.toLowerCase()) ?? []), value]);
  const headers = new Map([["user-agent", [userAgent]], ["accept", ["*/*"]], ...own]);
  if (headers.get("accept")?.[0] === "") headers.delete("accept");
  return { url: new URL(`${origin}/${(get.path ?? "").replace(/^\//, "")}`), headers };
}

function capitalised(header: string): string {
  return header.replace(/(^|-)[a-z]/g, (start) => start.toUpperCase());
}

async function getOnce(
  target: HandlerTarget,
  { url, headers }: HttpCall,
  signal: AbortSignal,
): Promise<HttpReply & { location?: string }> {
  const secure = url.protocol === "https:";
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const socket = await dial(target, host, Number(url.port || (secure ? 443 : 80)), signal);
  const connection = secure
    ? connectTls({ socket, rejectUnauthorized: false, servername: isIP(host) ? undefined : host })
    : socket;
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = request(
      { path: url.pathname + url.search, setHost: false, createConnection: () => connection },
      resolve,
    );
    outgoing.on("error", reject);
    for (const [name, values] of headers) outgoing.setHeader(capitalised(name), values);
    outgoing.setHeader("Host", headers.get("host")?.[0] ?? url.host);
    outgoing.end();
  });
  let body = Buffer.alloc(0);
  for await (const data of response) {
    body = Buffer.concat([body, data]);
    if (body.length >= MAX_OUTPUT_BYTES) break;
  }
  connection.destroy();
  return {
    status: response.statusCode ?? 0,
    body: body.toString("utf8", 0, MAX_OUTPUT_BYTES),
    location: response.headers.location,
  };
}

/** Follows redirects to the same host name. One to another host is returned as it is. */
export async function httpGet(target: HandlerTarget, call: HttpCall, signal: AbortSignal): Promise<HttpReply> {
  let { url } = call;
  for (let redirects = 0; redirects < MAX_REDIRECTS; redirects++) {
    const reply = await getOnce(target, { ...call, url }, signal);
    if (!REDIRECTS.includes(reply.status) || !reply.location) return reply;
    url = new URL(reply.location, url);
    if (url.hostname !== call.url.hostname) return reply;
  }
  throw new Error(`stopped after ${MAX_REDIRECTS} redirects`);
}
