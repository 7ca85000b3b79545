import type { z } from "zod";
import { parseBody, validated } from "./request-body.ts";

export interface Call {
  readonly query: URLSearchParams;
  /** Aborted when the caller leaves or the server stops. */
  readonly signal: AbortSignal;
}

export type Reply =
  | { readonly json: unknown }
  | { readonly text: string; readonly contentType?: string }
  | { readonly stream: AsyncIterable<Uint8Array | string>; readonly contentType: string };

/** A route both serves requests and describes itself in the OpenAPI document. */
export interface Route {
  readonly path: string;
  readonly methods: readonly ("GET" | "POST" | "DELETE")[];
  readonly summary: string;
  /** Needs no credential. */
  readonly open?: true;
  /** Counts towards the limit on open streams. */
  readonly streams?: true;
  readonly request?: z.ZodType;
  readonly query?: z.ZodType;
  /** What a 200 carries. */
  readonly reply: { readonly contentType: string; readonly schema?: z.ZodType };
  answer(call: Call, body: Buffer): Promise<Reply> | Reply;
}

export const JSON_TYPE = "application/json";
export const TEXT_TYPE = "text/plain; charset=utf-8";

/** The part of a route that takes a JSON body. */
export function taking<Body>(
  request: z.ZodType<Body>,
  answer: (body: Body, call: Call) => Promise<Reply> | Reply,
): Pick<Route, "request" | "answer"> {
  return { request, answer: (call, body) => answer(parseBody(body, request), call) };
}

/** The part of a route that takes parameters in its URL. */
export function takingQuery<Query>(
  query: z.ZodType<Query>,
  answer: (query: Query, call: Call) => Promise<Reply> | Reply,
): Pick<Route, "query" | "answer"> {
  return { query, answer: (call) => answer(validated(Object.fromEntries(call.query), query), call) };
}
