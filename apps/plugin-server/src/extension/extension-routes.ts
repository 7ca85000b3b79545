import type { CreateResult, PodInput, Provider } from "@podferry/core";
import {
  capacitySchema,
  createResultSchema,
  deleteRequestSchema,
  descriptionSchema,
  EXTENSION_ROOT,
  forgetRequestSchema,
  healthSchema,
  logQuerySchema,
  statsSchema,
  type WatchLine,
  watchLineSchema,
} from "@podferry/interlink/protocol";
import { HttpError } from "@podferry/provider-kit/http-error";
import type { z } from "zod";
import { JSON_TYPE, type Route, taking, takingQuery } from "../http/route.ts";
import type { PodFeed } from "../pod-feed.ts";
import { podInputSchema } from "../untrusted-pod.ts";
import type { UpstreamPods } from "../upstream/upstream-pods.ts";
import { SESSION_PATH } from "./sessions.ts";

const LINES_TYPE = "application/x-ndjson";
const BYTES_TYPE = "application/octet-stream";

function query(name: string, summary: string, schema: z.ZodType, ask: () => Promise<unknown>): Route {
  const answer = async (): Promise<{ json: unknown }> => ({ json: await ask() });
  return { path: EXTENSION_ROOT + name, methods: ["GET"], summary, reply: { contentType: JSON_TYPE, schema }, answer };
}

function command<Body>(
  name: string,
  summary: string,
  schema: z.ZodType<Body>,
  act: (body: Body) => Promise<unknown>,
): Route {
  const handling = taking(schema, async (body) => ({ json: (await act(body)) ?? {} }));
  return { path: EXTENSION_ROOT + name, methods: ["POST"], summary, reply: { contentType: JSON_TYPE }, ...handling };
}

async function* asLines(lines: AsyncIterable<WatchLine>): AsyncGenerator<string> {
  for await (const line of lines) yield `${JSON.stringify(line)}\n`;
}

/** The provider's own operations, one to a route. */
export function extensionRoutes(provider: Provider, feed: PodFeed, upstreamPods: UpstreamPods): readonly Route[] {
  async function create(input: PodInput): Promise<CreateResult> {
    await upstreamPods.release(input.pod.metadata.uid);
    // A caller that has lost its records ignored this pod until now, and the pod may never change again.
    const known = feed.reports.get(input.pod.metadata.uid);
    if (known !== undefined) feed.take({ type: "status", pod: known });
    return provider.create(input);
  }

  return [
    query("", "Discovery: the version and the backend's capabilities.", descriptionSchema, async () => ({
      version: 1,
      capabilities: provider.capabilities,
    })),
    query("/health", "Whether the backend answers.", healthSchema, () => provider.health()),
    query("/capacity", "What the backend can hold.", capacitySchema, () => provider.capacity()),
    query("/stats", "CPU and memory use of running containers.", statsSchema, () => provider.stats()),
    {
      ...command("/create", "Run a pod. Idempotent by UID.", podInputSchema, create),
      reply: { contentType: JSON_TYPE, schema: createResultSchema },
    },
    command("/update", "Replace a pod and its objects.", podInputSchema, (input) => provider.update(input)),
    command("/delete", "Stop a pod. A final status follows.", deleteRequestSchema, ({ uid, gracePeriodSeconds }) =>
      provider.delete(uid, { gracePeriodSeconds }),
    ),
    command("/forget", "Remove an ended pod's records and logs.", forgetRequestSchema, ({ uid }) =>
      provider.forget(uid),
    ),
    {
      path: `${EXTENSION_ROOT}/watch`,
      methods: ["GET"],
      summary: "A snapshot, then whole statuses and events, one a line. ?after=CURSOR resumes after a cut.",
      streams: true,
      reply: { contentType: LINES_TYPE, schema: watchLineSchema },
      answer: ({ query, signal }) => ({
        stream: asLines(feed.follow(query.get("after") ?? undefined, signal)),
        contentType: LINES_TYPE,
      }),
    },
    {
      path: `${EXTENSION_ROOT}/logs`,
      methods: ["GET"],
      summary: "A container's log.",
      streams: true,
      reply: { contentType: BYTES_TYPE },
      ...takingQuery(logQuerySchema, async (request, { signal }) => ({
        stream: await provider.logs(request, signal),
        contentType: BYTES_TYPE,
      })),
    },
    {
      path: SESSION_PATH,
      methods: ["GET"],
      summary: "Exec, attach or port-forward, as a WebSocket.",
      reply: { contentType: BYTES_TYPE },
      answer: () => {
        throw new HttpError(426, "Upgrade: this route needs a WebSocket, which every proxy on the way must pass on");
      },
    },
  ];
}
