import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { type Logger, messageOf } from "@podferry/core";
import { EXTENSION_ROOT } from "@podferry/interlink/protocol";
import { HttpError, statusOf } from "@podferry/provider-kit/http-error";
import type { Authenticate } from "../auth/authenticate.ts";
import { failureOf } from "./failure.ts";
import type { OpenStreams } from "./open-streams.ts";
import { readBody } from "./request-body.ts";
import { JSON_TYPE, type Reply, type Route, TEXT_TYPE } from "./route.ts";

interface Dispatch {
  readonly routes: readonly Route[];
  readonly authenticate: Authenticate;
  readonly streams: OpenStreams;
  readonly maxBodyBytes: number;
  readonly log: Logger;
  /** Called as a reply's headers go out. */
  readonly observe: (route: string, status: number, seconds: number) => void;
}

async function send(response: ServerResponse, status: number, reply: Reply): Promise<void> {
  response.statusCode = status;
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("content-type", "json" in reply ? JSON_TYPE : (reply.contentType ?? TEXT_TYPE));
  if ("stream" in reply) {
    // Upstream clients give up on late headers, and nginx holds a body back unless told not to.
    response.setHeader("x-accel-buffering", "no").flushHeaders();
    await pipeline(reply.stream, response);
  } else {
    response.end("json" in reply ? JSON.stringify(reply.json) : reply.text);
  }
}

export function dispatcher({ routes, authenticate, streams, maxBodyBytes, log, observe }: Dispatch): RequestListener {
  const routeByPath = new Map(routes.map((route) => [route.path, route]));

  async function answer(request: IncomingMessage, response: ServerResponse, route: Route | undefined): Promise<Reply> {
    const left = new AbortController();
    response.once("close", () => left.abort());
    if (!route?.open) await authenticate(request);
    if (route === undefined) throw new HttpError(404, "no such route: /openapi.json lists them");
    if (!route.methods.some((method) => method === request.method)) {
      throw new HttpError(405, `${route.path} takes ${route.methods.join(" or ")}`, {
        allow: route.methods.join(", "),
      });
    }
    const body = await readBody(request, route.open ? 0 : maxBodyBytes);
    if (route.streams) streams.admit(response);
    return route.answer(
      { query: new URLSearchParams(request.url?.slice(route.path.length)), signal: left.signal },
      body,
    );
  }

  return async (request, response) => {
    const startedAtMs = performance.now();
    const [path = ""] = (request.url ?? "").split("?", 1);
    const route = routeByPath.get(path);
    const fields = { route: route?.path ?? "unknown", session: request.headers["interlink-http-session"] };
    let status = 200;
    const reply = await answer(request, response, route).catch((error: unknown): Reply => {
      status = statusOf(error);
      log[status === 500 ? "error" : "debug"]({ ...fields, status, error: messageOf(error) }, "request failed");
      for (const [name, value] of Object.entries(error instanceof HttpError ? error.headers : {})) {
        response.setHeader(name, value);
      }
      return path.startsWith(EXTENSION_ROOT) ? { json: failureOf(error) } : { text: `${messageOf(error)}\n` };
    });
    observe(fields.route, status, (performance.now() - startedAtMs) / 1000);
    await send(response, status, reply).catch((error: unknown) => {
      log.debug({ ...fields, error: messageOf(error) }, "reply cut short");
    });
  };
}
