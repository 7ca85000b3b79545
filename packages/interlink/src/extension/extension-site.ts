import { isDeepStrictEqual } from "node:util";
import {
  type BackendContext,
  type Capabilities,
  type CreateResult,
  DEFAULT_SETTINGS,
  type PodInput,
  ProviderError,
} from "@podferry/core";
import { waitingStatus } from "@podferry/core/status";
import { parseJson } from "@podferry/system/json";
import { errorOf } from "@podferry/transport/failure";
import { sessionOver } from "@podferry/transport/session-wire";
import * as z from "zod";
import { logChunks } from "../http/log-chunks.ts";
import type { SiteClient } from "../http/site-client.ts";
import { SiteError } from "../http/site-error.ts";
import { withoutSecrets } from "../pods/pod-record.ts";
import type { SitePods } from "../pods/site-pods.ts";
import {
  capacitySchema,
  createResultSchema,
  EXTENSION_ROOT,
  failureSchema,
  healthSchema,
  type SessionRequest,
  statsSchema,
} from "../protocol/extension.ts";
import { Tunnel } from "../protocol/tunnel.ts";
import type { Site } from "../site.ts";
import { StatusStream } from "./status-stream.ts";

/** Only our server's own words say "no such pod". A proxy's 404 means that we could not ask. */
function rethrowAsSitesOwn(error: unknown): never {
  const body = error instanceof SiteError && typeof error.outcome === "object" ? error.outcome.body : "";
  const failure = failureSchema.safeParse(parseJson(body)).data;
  throw failure === undefined ? error : errorOf(failure);
}

/** A site that runs `podferry serve`. It has the engine, so this only carries calls there and statuses back. */
export function extensionSite(
  client: SiteClient,
  pods: SitePods,
  capabilities: Capabilities,
  { log, settings }: BackendContext,
): Site {
  if (!isDeepStrictEqual(settings, DEFAULT_SETTINGS)) {
    log.warn({}, "images, lifecycle, security and volumes have no effect here: set them in the site's config");
  }
  const { registry } = pods;
  const closing = new AbortController();
  const stream = new StatusStream(client, pods, capabilities, log, closing.signal);

  function call<Value>(route: string, body: unknown, schema: z.ZodType<Value>): Promise<Value> {
    const method = body === undefined ? "GET" : "POST";
    return client.json({ method, path: EXTENSION_ROOT + route, body }, schema).catch(rethrowAsSitesOwn);
  }

  async function open<Opened>(request: SessionRequest, over: (tunnel: Tunnel) => Opened): Promise<Opened> {
    pods.require(request.uid);
    const tunnel = new Tunnel(await client.webSocket(`${EXTENSION_ROOT}/session`).catch(rethrowAsSitesOwn));
    return new Promise((resolve, reject) => {
      tunnel.onFirstMessage = (message) => {
        if (message.type === "opened") resolve(over(tunnel));
        if (message.type === "failed") reject(errorOf(message));
      };
      void tunnel.closed.then(() => reject(new ProviderError("unavailable", "the site closed the session unanswered")));
      tunnel.send(request);
    });
  }

  async function create(input: PodInput): Promise<CreateResult> {
    const { uid } = input.pod.metadata;
    // Stored first: if the reply is lost, the pod's statuses must still be recognised as ours.
    const stored = await registry.create(uid, () => pods.store({ uid, stage: "sent", input: withoutSecrets(input) }));
    const pod = registry.pods.get(uid);
    if (pod === undefined || pod.record.stage === "accepted") return stored;
    const result = await call("/create", input, createResultSchema).catch((error: unknown): CreateResult => {
      // Sending the same pod again would get the same answer.
      if (!(error instanceof ProviderError) || error.kind !== "bad-request") throw error;
      return { outcome: "refused", refusals: [{ field: "pod", message: `the site refused it: ${error.message}` }] };
    });
    if (result.outcome !== "accepted") {
      await pods.discardUnreported(uid);
      return result;
    }
    if (pod.record.status === undefined) await stream.nextStatusOf(uid);
    await pod.change(({ status }) => ({
      stage: "accepted",
      status: status ?? waitingStatus(input.pod, { startedAtMs: Date.now() }),
    }));
    return result;
  }

  return {
    caughtUp: stream.firstAttempt,
    get capabilities() {
      return stream.capabilities;
    },
    create,
    // No create is sent, since a site that lacks the pod would run it again.
    adopt: (input) => stream.adopt(withoutSecrets(input)),
    async update(input) {
      if (registry.pods.has(input.pod.metadata.uid)) await call("/update", input, z.object({}));
    },
    async delete(uid, options) {
      await call("/delete", { uid, ...options }, z.object({}));
      // After a create whose reply was lost, a repeated one tells whether the site has the pod: it cannot start it now.
      const record = registry.pods.get(uid)?.record;
      if (record?.stage === "sent") await create(record.input);
    },
    async cleanUp({ uid }) {
      await call("/forget", { uid }, z.object({}));
    },
    async logs(request, signal) {
      pods.require(request.uid);
      const query = new URLSearchParams();
      for (const [name, value] of Object.entries(request)) if (value !== undefined) query.set(name, String(value));
      const asking = client.stream({ method: "GET", path: `${EXTENSION_ROOT}/logs?${query}`, signal });
      return logChunks(asking.catch(rethrowAsSitesOwn), signal);
    },
    exec: (target, [...command], options) => open({ type: "exec", ...target, ...options, command }, sessionOver),
    attach: (target, options) => open({ type: "attach", ...target, ...options }, sessionOver),
    connect: (uid, port) => open({ type: "connect", uid, port }, (tunnel) => tunnel.connection()),
    stats: async () => (await call("/stats", undefined, statsSchema)).filter(({ uid }) => registry.pods.has(uid)),
    capacity: () => call("/capacity", undefined, capacitySchema),
    async health() {
      const health = await call("/health", undefined, healthSchema);
      return stream.failure === undefined ? health : { reachable: false, cause: stream.failure };
    },
    async close() {
      closing.abort();
      client.close();
      await stream.stopped;
    },
  };
}
