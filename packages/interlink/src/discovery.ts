import type { Capabilities } from "@podferry/core";
import type { InterlinkConfig } from "./config.ts";
import type { SiteClient, SiteRequest } from "./http/site-client.ts";
import { replyStatusOf } from "./http/site-error.ts";
import { descriptionSchema, EXTENSION_ROOT } from "./protocol/extension.ts";

export type UpstreamProtocol = "api-server" | "plugin";

type Discovery =
  { readonly protocol: "extension"; readonly capabilities: Capabilities } | { readonly protocol: UpstreamProtocol };

export const PINGS: Readonly<Record<UpstreamProtocol, SiteRequest>> = {
  "api-server": { method: "POST", path: "/pinglink" },
  plugin: { method: "GET", path: "/status", body: [] },
};

export async function describeSite(client: SiteClient): Promise<Capabilities> {
  return (await client.json({ method: "GET", path: EXTENSION_ROOT }, descriptionSchema)).capabilities;
}

async function unlessAbsent<Value>(asking: Promise<Value>): Promise<Value | undefined> {
  return asking.catch((error: unknown) => {
    if (replyStatusOf(error) === 404 || replyStatusOf(error) === 405) return undefined;
    throw error;
  });
}

/** Each answer needs a 200, since a proxy with nothing behind it may give 404 for every route. */
export async function discover(client: SiteClient, protocol: InterlinkConfig["protocol"]): Promise<Discovery> {
  if (protocol === "extension") return { protocol, capabilities: await describeSite(client) };
  if (protocol !== "auto") return { protocol };
  const first = await unlessAbsent(describeSite(client));
  if (first !== undefined) return { protocol: "extension", capabilities: first };
  const isApiServer = (await unlessAbsent(client.text(PINGS["api-server"]))) !== undefined;
  if (!isApiServer) await client.text(PINGS.plugin);
  // Our own server answers pings too, and may have come up behind such a proxy just now.
  const capabilities = await unlessAbsent(describeSite(client));
  if (capabilities !== undefined) return { protocol: "extension", capabilities };
  return { protocol: isApiServer ? "api-server" : "plugin" };
}
