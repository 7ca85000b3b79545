import type { IncomingMessage } from "node:http";
import { BlockList, isIP } from "node:net";
import { TLSSocket } from "node:tls";
import { type Logger, SetupError } from "@podferry/core";
import { HttpError } from "@podferry/provider-kit/http-error";
import type { ListenAddress, ServerConfig } from "../config.ts";
import type { TokenCheck } from "./token-check.ts";
import { tokenFileCheck } from "./token-file.ts";

/** Rejects with an `HttpError` unless the caller may use the server. */
export type Authenticate = (request: IncomingMessage) => Promise<void>;

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

function isLoopback(host: string): boolean {
  return host === "localhost" || (isIP(host) !== 0 && LOOPBACK.check(host, isIP(host) === 6 ? "ipv6" : "ipv4"));
}

function byToken(check: TokenCheck): Authenticate {
  return async ({ headers }) => {
    const token = /^bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
    if (token !== undefined && (await check(token))) return;
    const problem = token === undefined ? "a bearer token is required" : "the bearer token is not valid";
    throw new HttpError(401, `Authorization: ${problem}`, { "www-authenticate": "Bearer" });
  };
}

function byCertificate(allowedSubjects: readonly string[] | undefined): Authenticate {
  return async ({ socket }) => {
    // A resumed TLS 1.3 session counts as authorized even if it never showed a certificate.
    const subject = socket instanceof TLSSocket && socket.authorized ? socket.getPeerCertificate().subject : undefined;
    if (subject === undefined) throw new HttpError(401, "a valid client certificate is required");
    if (allowedSubjects !== undefined && !allowedSubjects.some((name) => name === subject.CN)) {
      throw new HttpError(403, "the certificate's common name is not in server.auth.allowedSubjects");
    }
  };
}

/** Any web page can make a browser post to loopback, and only browsers send `Origin`. */
const anyoneButBrowsers: Authenticate = async ({ headers }) => {
  if (headers.origin !== undefined) throw new HttpError(403, "Origin: requests from web pages are refused");
};

export async function authenticator(
  { auth, tls }: ServerConfig,
  address: ListenAddress,
  resolvePath: (path: string) => string,
  log: Logger,
): Promise<Authenticate> {
  const reachedByOthers = "host" in address && !isLoopback(address.host);
  if (reachedByOthers && tls === undefined && (auth?.type === "bearer" || auth?.type === "oidc")) {
    log.warn({}, "tokens and pods cross the network unencrypted: set server.tls, or put a TLS proxy in front");
  }
  switch (auth?.type) {
    case undefined:
    case "none":
      if (reachedByOthers) {
        throw new SetupError(
          `server.auth: anyone who reaches ${address.host} could run pods here`,
          "set server.auth to bearer, oidc or mtls, or listen on loopback or a unix socket",
        );
      }
      if (auth === undefined && "host" in address) {
        throw new SetupError(
          "server.auth: not set, so every user of this machine could run pods here",
          "set server.auth to bearer, oidc or mtls, listen on a unix socket, or accept that with auth: { type: none }",
        );
      }
      return anyoneButBrowsers;
    case "bearer":
      return byToken(await tokenFileCheck(resolvePath(auth.tokenFile), log));
    case "oidc": {
      const issuer = new URL(auth.issuer);
      if (issuer.protocol === "http:" && !isLoopback(issuer.hostname.replace(/^\[|\]$/g, ""))) {
        throw new SetupError(
          "server.auth.issuer: keys fetched over plain HTTP can be forged",
          "use an https:// issuer",
        );
      }
      return byToken((await import("./oidc.ts")).oidcCheck(auth, log));
    }
    case "mtls":
      if (tls === undefined) {
        throw new SetupError("server.auth: mtls needs a serving certificate", "set server.tls.certFile and keyFile");
      }
      return byCertificate(auth.allowedSubjects);
  }
}
