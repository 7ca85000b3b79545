import type { IncomingMessage } from "node:http";
import { describeFault, FIRST_FAULT } from "@podferry/interlink/protocol";
import { HttpError } from "@podferry/provider-kit/http-error";
import type { z } from "zod";

export const MAX_NESTING = 64;

export function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  const tooLarge = (): HttpError =>
    new HttpError(413, `body: larger than ${maxBytes} bytes, the limit in server.limits.maxBodyBytes`);
  if (Number(request.headers["content-length"]) > maxBytes) return Promise.reject(tooLarge());
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= maxBytes) chunks.push(chunk);
      else reject(tooLarge());
    });
    request.once("end", () => resolve(Buffer.concat(chunks)));
    request.once("error", () => reject(new HttpError(400, "body: cut short")));
  });
}

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/** An object takes 60 bytes of memory and more, and three of text. Kubernetes' JSON has over 15 for each. */
const MIN_BYTES_PER_OBJECT = 8;
const FREE_OBJECTS = 10_000;

/** Counted before parsing, so that nothing which recurses sees a deep value, and memory stays in proportion. */
function shapeFault(json: Buffer): string | undefined {
  let objectsLeft = FREE_OBJECTS + json.length / MIN_BYTES_PER_OBJECT;
  let depth = 0;
  let inString = false;
  for (let index = 0; index < json.length; index++) {
    const byte = json[index];
    if (byte === QUOTE) inString = !inString;
    else if (inString) index += byte === BACKSLASH ? 1 : 0;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      if (++depth > MAX_NESTING) return `nested more than ${MAX_NESTING} levels deep`;
      if (--objectsLeft < 0) return `more than one object or list in ${MIN_BYTES_PER_OBJECT} bytes`;
    }
  }
  return undefined;
}

export function parseBody<Value>(body: Buffer, schema: z.ZodType<Value>): Value {
  const fault = shapeFault(body);
  if (fault) throw new HttpError(400, `body: ${fault}`);
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(body));
  } catch {
    // The parser's own message quotes the text, which can be secret.
    throw new HttpError(400, body.length === 0 ? "body: empty, but JSON is required" : "body: not valid JSON");
  }
  return validated(json, schema);
}

export function validated<Value>(given: unknown, schema: z.ZodType<Value>): Value {
  const result = schema.safeParse(given, FIRST_FAULT);
  if (!result.success) throw new HttpError(400, describeFault(result.error));
  return result.data;
}
