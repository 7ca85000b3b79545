import type { Duplex } from "node:stream";
import { isDeepStrictEqual } from "node:util";
import {
  type BackendContext,
  type Capabilities,
  type ContainerAddress,
  type CreateResult,
  DEFAULT_SETTINGS,
  type Health,
  type LogRequest,
  type PodInput,
  type PodUsage,
  ProviderError,
  type ResourceList,
  type Session,
  type SessionOptions,
} from "@podferry/core";
import { waitingStatus } from "@podferry/core/status";
import { parseJson } from "@podferry/system/json";
import { errorOf } from "@podferry/transport/failure";
import { sessionOver } from "@podferry/transport/session-wire";
import * as z from "zod";
import { logChunks } from "../http/log-chunks.ts";
import type { SiteClient } from "../http/site-client.ts";
import { SiteError } from "../http/site-error.ts";
import { type PodRecord, withoutSecrets } from "../pods/pod-record.ts";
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
export class ExtensionSite implements Site {
  readonly caughtUp: Promise<void>;
  readonly #closing = new AbortController();
  readonly #stream: StatusStream;

  constructor(
    private readonly client: SiteClient,
    private readonly pods: SitePods,
    capabilities: Capabilities,
    { log, settings }: BackendContext,
  ) {
    if (!isDeepStrictEqual(settings, DEFAULT_SETTINGS)) {
      log.warn({}, "images, lifecycle, security and volumes have no effect here: set them in the site's config");
    }
    this.#stream = new StatusStream(client, pods, capabilities, log, this.#closing.signal);
    this.caughtUp = this.#stream.firstAttempt;
  }

  get capabilities(): Capabilities {
    return this.#stream.capabilities;
  }

  async create(input: PodInput): Promise<CreateResult> {
    const { uid } = input.pod.metadata;
    const { registry, store } = this.pods;
    // Stored first: if the reply is lost, the pod's statuses must still be recognised as ours.
    const stored = await registry.create(uid, () => store({ uid, stage: "sent", input: withoutSecrets(input) }));
    const pod = registry.pods.get(uid);
    if (pod === undefined || pod.record.stage === "accepted") return stored;
    const result = await this.#call("/create", input, createResultSchema).catch((error: unknown): CreateResult => {
      // Sending the same pod again would get the same answer.
      if (!(error instanceof ProviderError) || error.kind !== "bad-request") throw error;
      return { outcome: "refused", refusals: [{ field: "pod", message: `the site refused it: ${error.message}` }] };
    });
    if (result.outcome !== "accepted") {
      await this.pods.discardUnreported(uid);
      return result;
    }
    if (pod.record.status === undefined) await this.#stream.nextStatusOf(uid);
    await pod.change(({ status }) => ({
      stage: "accepted",
      status: status ?? waitingStatus(input.pod, { startedAtMs: Date.now() }),
    }));
    return result;
  }

  /** No create is sent, since a site that lacks the pod would run it again. */
  adopt(input: PodInput): Promise<boolean> {
    return this.#stream.adopt(withoutSecrets(input));
  }

  async update(input: PodInput): Promise<void> {
    if (this.pods.registry.pods.has(input.pod.metadata.uid)) await this.#call("/update", input, z.object({}));
  }

  async delete(uid: string, options?: { readonly gracePeriodSeconds?: number }): Promise<void> {
    await this.#call("/delete", { uid, ...options }, z.object({}));
    // After a create whose reply was lost, a repeated one tells whether the site has the pod: it cannot start it now.
    const record = this.pods.registry.pods.get(uid)?.record;
    if (record?.stage === "sent") await this.create(record.input);
  }

  async cleanUp({ uid }: PodRecord): Promise<void> {
    await this.#call("/forget", { uid }, z.object({}));
  }

  async logs(request: LogRequest, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
    this.pods.require(request.uid);
    const query = new URLSearchParams();
    for (const [name, value] of Object.entries(request)) if (value !== undefined) query.set(name, String(value));
    const asking = this.client.stream({ method: "GET", path: `${EXTENSION_ROOT}/logs?${query}`, signal });
    return logChunks(asking.catch(rethrowAsSitesOwn), signal);
  }

  exec(target: ContainerAddress, command: readonly string[], options: SessionOptions): Promise<Session> {
    return this.#open({ type: "exec", ...target, ...options, command: [...command] }, sessionOver);
  }

  attach(target: ContainerAddress, options: SessionOptions): Promise<Session> {
    return this.#open({ type: "attach", ...target, ...options }, sessionOver);
  }

  connect(uid: string, port: number): Promise<Duplex> {
    return this.#open({ type: "connect", uid, port }, (tunnel) => tunnel.connection());
  }

  async stats(): Promise<readonly PodUsage[]> {
    return (await this.#call("/stats", undefined, statsSchema)).filter(({ uid }) => this.pods.registry.pods.has(uid));
  }

  capacity(): Promise<ResourceList> {
    return this.#call("/capacity", undefined, capacitySchema);
  }

  async health(): Promise<Health> {
    const health = await this.#call("/health", undefined, healthSchema);
    return this.#stream.failure === undefined ? health : { reachable: false, cause: this.#stream.failure };
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.client.close();
    await this.#stream.stopped;
  }

  #call<Value>(route: string, body: unknown, schema: z.ZodType<Value>): Promise<Value> {
    const method = body === undefined ? "GET" : "POST";
    return this.client.json({ method, path: EXTENSION_ROOT + route, body }, schema).catch(rethrowAsSitesOwn);
  }

  async #open<Opened>(request: SessionRequest, over: (tunnel: Tunnel) => Opened): Promise<Opened> {
    this.pods.require(request.uid);
    const tunnel = new Tunnel(await this.client.webSocket(`${EXTENSION_ROOT}/session`).catch(rethrowAsSitesOwn));
    return new Promise((resolve, reject) => {
      tunnel.onFirstMessage = (message) => {
        if (message.type === "opened") resolve(over(tunnel));
        if (message.type === "failed") reject(errorOf(message));
      };
      void tunnel.closed.then(() => reject(new ProviderError("unavailable", "the site closed the session unanswered")));
      tunnel.send(request);
    });
  }
}
