import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";

export interface GuardedRegistry {
  readonly host: string;
  /** The paths of the blobs that it has served. */
  readonly downloads: string[];
  close(): void;
}

/** The lab's registry behind a password: by the token login that public registries use, or by basic authentication. */
export async function guardedRegistry(
  upstream: string,
  credential: { readonly username: string; readonly password: string },
  scheme: "Bearer" | "Basic" = "Bearer",
): Promise<GuardedRegistry> {
  const token = randomUUID();
  const basic = `Basic ${Buffer.from(`${credential.username}:${credential.password}`).toString("base64")}`;
  const downloads: string[] = [];
  const server = createServer(({ url = "", method, headers }, reply) => {
    if (url.startsWith("/token") && headers.authorization === basic) reply.end(JSON.stringify({ token }));
    else if (headers.authorization !== (scheme === "Basic" ? basic : `Bearer ${token}`))
      reply
        .writeHead(401, { "www-authenticate": `${scheme} realm="http://${headers.host}/token",service="lab"` })
        .end();
    else {
      if (method === "GET" && url.includes("/blobs/")) downloads.push(url);
      request(`http://${upstream}${url}`, { method, headers }, (answer) =>
        answer.pipe(reply.writeHead(answer.statusCode ?? 502, answer.headers)),
      ).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, downloads, close: () => void server.close() };
}
