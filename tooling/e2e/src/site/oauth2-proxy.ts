import { randomBytes } from "node:crypto";
import { fileURLToPath } from "node:url";
import { waitUntil } from "@podferry/testkit/eventually";
import { freePort } from "@podferry/testkit/listening";
import { RunningCommand } from "@podferry/testkit/run-command";
import { runProgram } from "@podferry/testkit/run-program";
import { AUDIENCE, type Issuer } from "./issuer.ts";

const INSTALLER = fileURLToPath(new URL("../../../lab/oauth2-proxy.sh", import.meta.url));

/** oauth2-proxy as interLink sites run it: it lets through requests with a bearer token from the issuer. */
export async function startOauth2Proxy(
  issuer: Issuer,
  upstream: string,
): Promise<{ url: string; daemon: RunningCommand }> {
  const address = `127.0.0.1:${await freePort()}`;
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
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const daemon = new RunningCommand(args, { program: [program] });
  const url = `http://${address}`;
  await waitUntil("oauth2-proxy", async () => (await fetch(`${url}/ping`)).ok).catch((error: unknown) => {
    throw new Error(`${error}\n${daemon.output}`);
  });
  return { url, daemon };
}
