import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import { eventually } from "../eventually.ts";
import { runProgram } from "../run-program.ts";
import { Daemon } from "./daemon.ts";
import { AUDIENCE, type Issuer } from "./issuer.ts";
import { unusedPort } from "./listening.ts";

const INSTALLER = fileURLToPath(new URL("../../../lab/oauth2-proxy.sh", import.meta.url));

/** oauth2-proxy as interLink sites run it: it lets through requests with a bearer token from the issuer. */
export async function startOauth2Proxy(issuer: Issuer, upstream: string): Promise<{ url: string; daemon: Daemon }> {
  const address = `127.0.0.1:${await unusedPort()}`;
  const flags = {
    "http-address": address,
    upstream,
    provider: "oidc",
    "oidc-issuer-url": issuer.url,
    "client-id": AUDIENCE,
    "client-secret": "unused",
    "cookie-secret": randomBytes(16).toString("hex"),
    "email-domain": "*",
    "skip-jwt-bearer-tokens": "true",
    "request-logging": "false",
  };
  const program = (await runProgram(INSTALLER, [])).trim();
  const daemon = new Daemon(
    program,
    Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
  );
  const url = `http://${address}`;
  await eventually("oauth2-proxy", async () => (await fetch(`${url}/ping`)).ok).catch((error: unknown) => {
    throw new Error(`${error}\n${daemon.output}`);
  });
  return { url, daemon };
}
