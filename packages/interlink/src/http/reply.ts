import type { IncomingMessage } from "node:http";
import { readAtMost } from "@podferry/system/streams";
import { SiteError } from "./site-error.ts";

const MAX_REPLY_BYTES = 256 * 2 ** 20;
const MAX_QUOTED_LENGTH = 500;

export async function readText(
  response: IncomingMessage,
  timeoutMs: number,
  maxBytes = MAX_REPLY_BYTES,
): Promise<string> {
  const timer = setTimeout(() => response.destroy(new Error("the reply did not finish in time")), timeoutMs);
  return String(await readAtMost(response, maxBytes).finally(() => clearTimeout(timer)));
}

/** The error for a reply other than 200. */
export async function refusal(route: string, response: IncomingMessage): Promise<SiteError> {
  const status = response.statusCode ?? 0;
  const body = await readText(response, 10_000, 2 ** 20).catch(() => "");
  const isPage = response.headers["content-type"]?.startsWith("text/html");
  const quoted = isPage ? "" : body.trim().replace(/\s+/g, " ").slice(0, MAX_QUOTED_LENGTH);
  return new SiteError(`${route} answered ${status}${quoted && `: ${quoted}`}`, { status, body });
}
