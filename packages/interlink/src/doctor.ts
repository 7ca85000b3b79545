import { type BackendContext, type Check, messageOf } from "@podferry/core";
import type { InterlinkConfig } from "./config.ts";
import { discover, PINGS } from "./discovery.ts";
import { SiteClient } from "./http/site-client.ts";
import { replyStatusOf } from "./http/site-error.ts";
import { EXTENSION_ROOT, healthSchema } from "./protocol/extension.ts";

async function* checkExtension(client: SiteClient): AsyncIterable<Check> {
  yield { name: "site", result: "ok", detail: "it runs podferry serve" };
  const health = await client.json({ method: "GET", path: `${EXTENSION_ROOT}/health` }, healthSchema);
  yield health.reachable
    ? { name: "site's backend", result: "ok", detail: "reachable" }
    : { name: "site's backend", result: "failed", detail: health.cause, fix: "run podferry doctor at the site" };
  const name = "exec and port-forward";
  const fix = "let WebSocket upgrades through every proxy in front of the site";
  yield await client.webSocket(`${EXTENSION_ROOT}/session`).then(
    (): Check => ({ name, result: "ok", detail: "WebSockets get through" }),
    (error): Check => ({ name, result: "warning", detail: messageOf(error), fix }),
  );
}

export async function* checkSite(config: InterlinkConfig, context: BackendContext): AsyncIterable<Check> {
  if (/^http:\/\/(?!(localhost|127\.[\d.]+|\[::1\])([:/]|$))/i.test(config.url)) {
    yield { name: "encryption", result: "warning", detail: "tokens and Secrets travel in clear", fix: "use https://" };
  }
  const client = new SiteClient(config, context);
  try {
    const { protocol } = await discover(client, config.protocol);
    if (protocol === "extension") return yield* checkExtension(client);
    await client.text(PINGS[protocol]);
    const detail = `it is a stock interLink ${protocol}: no exec, port-forward or live updates`;
    yield { name: "site", result: "warning", detail, fix: "run podferry serve there to get them" };
  } catch (error) {
    const refused = [401, 403].includes(replyStatusOf(error) ?? 0);
    const fix = refused
      ? "check backend.tokenFile, oauth2 or tls"
      : "check backend.url and its credentials, and that the site is up";
    yield { name: "site", result: "failed", detail: messageOf(error), fix };
  } finally {
    client.close();
  }
}
