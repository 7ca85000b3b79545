import type { IncomingMessage } from "node:http";
import { SiteError } from "./site-error.ts";

const MAX_REPLY_BYTES = 256 * 2 ** 20;
const MAX_QUOTED_LENGTH = 500;
const NEWLINE = 0x0a;

export async function readText(
  response: IncomingMessage,
  timeoutMs: number,
  maxBytes = MAX_REPLY_BYTES,
): Promise<string> {
  const timer = setTimeout(() => response.destroy(new Error("the reply did not finish in time")), timeoutMs);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of response as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > maxBytes) throw new Error(`the reply is larger than ${maxBytes} bytes`);
      chunks.push(chunk);
    }
  } finally {
    clearTimeout(timer);
  }
  return Buffer.concat(chunks).toString();
}

/** Whole lines only: what follows the last line end was cut short. */
export async function* readLines(chunks: AsyncIterable<Buffer>, maxBytes = MAX_REPLY_BYTES): AsyncGenerator<string> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      yield Buffer.concat([...parts, chunk.subarray(start, end)]).toString();
      [parts, size, start] = [[], 0, end + 1];
    }
    parts.push(chunk.subarray(start));
    size += chunk.length - start;
    if (size > maxBytes) throw new Error(`a line is longer than ${maxBytes} bytes`);
  }
}

/** The error for a reply other than 200. */
export async function refusal(route: string, response: IncomingMessage): Promise<SiteError> {
  const status = response.statusCode ?? 0;
  const body = await readText(response, 10_000, 2 ** 20).catch(() => "");
  const isPage = response.headers["content-type"]?.startsWith("text/html");
  const quoted = isPage ? "" : body.trim().replace(/\s+/g, " ").slice(0, MAX_QUOTED_LENGTH);
  return new SiteError(`${route} answered ${status}${quoted && `: ${quoted}`}`, { status, body });
}
